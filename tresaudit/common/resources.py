"""The SQL and report files that ship with the package."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel holds these folders inside the package; a checkout holds them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "queries").is_dir() else _PACKAGE.parent

QUERIES = _ROOT / "queries"
REPORTS = _ROOT / "reports"


@cache
def sql(name: str) -> str:
    """The text of `queries/<name>.sql`."""
    return (QUERIES / f"{name}.sql").read_text(encoding="utf-8")
