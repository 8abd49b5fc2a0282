"""Which jobs an expectation or a waiver is about."""

from tresaudit.site.globs import Globs, as_globs, fits_sql, without_lists
from tresaudit.site.toml import Settings


class Selectors(Settings, frozen=True, kw_only=True):
    """All that are given must match. Each is a glob or a list of globs."""

    job: int | str | tuple[int | str, ...] | None = None
    name: Globs = None
    partition: Globs = None
    account: Globs = None
    user: Globs = None
    cluster: Globs = None

    def globs(self) -> dict[str, tuple[str, ...]]:
        values = {key: getattr(self, key) for key in ("job", "name", "partition", "account", "user", "cluster")}
        return {key: as_globs(value) for key, value in values.items() if value is not None}

    @property
    def label(self) -> str:
        return " ".join(f"{key}={','.join(globs)}" for key, globs in self.globs().items()) or "every job"

    def sql(self) -> str:
        """A condition on a row of jobs or of findings."""
        return " and ".join(_selects(key, globs) for key, globs in self.globs().items()) or "true"


# 12 also selects the tasks of array 12 and the components of heterogeneous job 12.
_COLUMNS = {"job": ("job_id", "job_number(job_id)"), "name": ("job_name",)}
_CASELESS = ("cluster", "account", "tres")


def _selects(key: str, globs: tuple[str, ...]) -> str:
    if key != "name":  # The whole text stays, since a job that waits can have a list for its partition.
        globs = tuple(dict.fromkeys([*globs, *without_lists(globs)]))
    if key in _CASELESS:
        return matches((f"lower({key})",), tuple(glob.lower() for glob in globs))
    return matches(_COLUMNS.get(key, (f'"{key}"',)), globs)


def matches(columns: tuple[str, ...], globs: tuple[str, ...]) -> str:
    return f"coalesce({' or '.join(fits_sql(column, globs) for column in columns)}, false)"
