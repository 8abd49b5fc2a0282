"""The Parquet store."""

from tresaudit.store.folder import Store, require_store
from tresaudit.store.layout import UNKNOWN_DAY
from tresaudit.store.locking import writing
from tresaudit.store.manifest import Day, Manifest
from tresaudit.store.transaction import Transaction

__all__ = ["UNKNOWN_DAY", "Day", "Manifest", "Store", "Transaction", "require_store", "writing"]
