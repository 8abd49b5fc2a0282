"""What checks hold the records against.

Each module here has `load(loaded)`, which creates its tables even if they stay empty, and `NEEDS`, the names by which
a check asks for them. One that has something to keep in the store also has `keep(loaded, transaction)`.
"""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType

from tresaudit.checks.needs import FIELD_NEEDS, Need
from tresaudit.loading.load import Loaded
from tresaudit.store import Transaction


@cache
def _modules() -> list[ModuleType]:
    return [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]


def all_needs() -> dict[str, Need]:
    return FIELD_NEEDS | {name: need for module in _modules() for name, need in module.NEEDS.items()}


def load_evidence(loaded: Loaded) -> None:
    loaded.db.run("evidence/records")
    for module in _modules():
        module.load(loaded)


def keep_evidence(loaded: Loaded, transaction: Transaction) -> None:
    for module in _modules():
        if hasattr(module, "keep"):
            module.keep(loaded, transaction)
