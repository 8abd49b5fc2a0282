"""The queries that have a name: tresaudit's, and the site's own."""

import re
from dataclasses import dataclass

from tresaudit.common import resources
from tresaudit.common.text import did_you_mean, shortened
from tresaudit.errors import TresauditError
from tresaudit.site.config import Config
from tresaudit.site.toml import Settings, read_sql_file
from tresaudit.workspace.names import Reads, names_in_own, names_read


class Parameter(Settings, frozen=True):
    default: str | None = None
    is_time: bool = False
    """Spelt as for -S."""


class Heading(Settings, frozen=True):
    summary: str
    parameters: dict[str, Parameter] = {}


@dataclass(frozen=True)
class Query:
    heading: Heading
    sql: str
    is_built_in: bool = False

    @property
    def names(self) -> Reads:
        return names_in_own(self.sql) if self.is_built_in else names_read(self.sql)


def named_queries(config: Config) -> dict[str, Query]:
    """A site's query takes the place of a built-in one of the same name."""
    own = config.queries.folder
    if own and not own.is_dir():
        raise TresauditError(f"queries.folder: {own} is not a folder")
    built_in = resources.QUERIES / "named"
    paths = {path.stem: path for folder in filter(None, (built_in, own)) for path in folder.glob("*.sql")}
    return {name: Query(*read_sql_file(path, Heading), path.parent == built_in) for name, path in sorted(paths.items())}


def find_query(text: str, config: Config) -> Query:
    if not re.fullmatch(r"[\w.-]+", text):
        return Query(Heading(""), text)
    queries = named_queries(config)
    if text not in queries:
        hint = did_you_mean(text, queries) or "`tresaudit query` lists them"
        raise TresauditError(f"there is no query named {shortened(text)!r}; {hint}")
    return queries[text]
