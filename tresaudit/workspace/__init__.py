"""The private DuckDB database in which an audit or a query works."""

from tresaudit.workspace.database import Database, Limits, first_line

__all__ = ["Database", "Limits", "first_line"]
