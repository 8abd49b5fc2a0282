"""The Parquet store."""

from tresaudit.store.folder import UNKNOWN_DAY, Store
from tresaudit.store.manifest import Day, Manifest
from tresaudit.store.transaction import Transaction, writing

__all__ = ["UNKNOWN_DAY", "Day", "Manifest", "Store", "Transaction", "writing"]
