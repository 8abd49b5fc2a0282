"""Checks whether a Slurm cluster's accounting records can be trusted. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.version import __version__

if TYPE_CHECKING:
    from tresaudit.api import (
        AuditResult,
        Records,
        StoreReader,
        bill,
        open_store,
        parse_tres,
        read_records,
        run_audit,
        widen_tres,
    )

__all__ = [
    "AuditResult",
    "Records",
    "RowsMissing",
    "StoreReader",
    "TresauditError",
    "__version__",
    "bill",
    "open_store",
    "parse_tres",
    "read_records",
    "run_audit",
    "widen_tres",
]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that the command line starts without pandas."""
    if name in __all__:
        return getattr(import_module("tresaudit.api"), name)
    raise AttributeError(f"module 'tresaudit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
