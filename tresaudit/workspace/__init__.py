"""The private DuckDB database in which an audit or a query works."""

from tresaudit.workspace.database import Database, Limits, first_line
from tresaudit.workspace.models import Supply

__all__ = ["Database", "Limits", "Supply", "first_line"]
