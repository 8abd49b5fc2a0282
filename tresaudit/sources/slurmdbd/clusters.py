"""The clusters in the database, and what their tables look like. Releases are told apart by their columns."""

from collections.abc import Sequence
from dataclasses import dataclass

from tresaudit.errors import TresauditError
from tresaudit.sources.slurmdbd.server import Server, quoted

_NEEDED = {
    "job_table": """job_db_inx id_job id_array_job id_array_task array_task_str array_max_tasks het_job_id
        het_job_offset id_user id_assoc id_qos id_resv state time_submit time_eligible time_start time_end
        time_suspended timelimit nodes_alloc nodelist tres_req tres_alloc job_name account partition exit_code
        wckey derived_es""",
    "step_table": """job_db_inx id_step step_het_comp state time_start time_end time_suspended nodes_alloc task_cnt
        nodelist tres_alloc step_name exit_code""",
    "assoc_table": "id_assoc user acct",
    "resv_table": "id_resv resv_name time_start",
}
_TABLES = (
    *_NEEDED,
    *("event_table", "suspend_table", "last_ran_table", "usage_hour_table"),
    *("assoc_usage_hour_table", "assoc_usage_day_table", "assoc_usage_month_table"),
)
_FIRST_PROTOCOL = 32
_RELEASE_NAMES = "17.11 18.08 19.05 20.02 20.11 21.08 22.05 23.02 23.11 24.05 24.11 25.05 25.11 26.05"
RELEASES = dict(enumerate(_RELEASE_NAMES.split(), _FIRST_PROTOCOL))
"""By protocol number, which is rpc_version over 256."""


@dataclass(frozen=True)
class Cluster:
    name: str
    is_dropped: bool
    protocol: int
    """The controller's; 0 if it has never registered."""
    created_at: int
    changed_at: int
    job_columns: set[str]
    step_columns: set[str]

    @property
    def release(self) -> str | None:
        return RELEASES.get(self.protocol)

    @property
    def tables(self) -> dict[str, str]:
        return {table: quoted(f"{self.name}_{table}") for table in _TABLES}

    @property
    def starts_unstarted_jobs(self) -> bool:
        """Up to 21.08, sacct shows a job that ended without starting as started at its end."""
        return "track_steps" in self.job_columns

    @property
    def keeps_high_exit_statuses(self) -> bool:
        """From 25.11, which has the columns of 25.05."""
        return (self.release or "") >= "25.11" or "sluid" in self.job_columns

    @property
    def steps_outlive_resizes(self) -> bool:
        """From 26.05, steps stay with the record that a resize closed."""
        return "sluid" in self.job_columns


def find_clusters(server: Server, wanted: Sequence[str]) -> list[Cluster]:
    tables = server.tables()
    known = [
        (name, deleted, *more)
        for name, deleted, *more in server.rows("clusters")
        if not deleted or f"{name}_job_table" in tables or (name.lower() in wanted and _is_denied(server, name))
    ]
    names = [name.lower() for name, *_ in known]
    if not names:
        raise TresauditError(f"{server.name} has no cluster; check that it is the database that slurmdbd uses")
    if unknown := [name for name in wanted if name not in names]:
        raise TresauditError(f"slurmdbd has no cluster {unknown[0]!r}; it has {', '.join(names)}")
    clusters = []
    for name, deleted, protocol, created_at, changed_at in known:
        if not wanted or name.lower() in wanted:
            columns = {table: _columns(server, f"{name}_{table}", needed) for table, needed in _NEEDED.items()}
            of_jobs, of_steps = columns["job_table"], columns["step_table"]
            clusters.append(Cluster(name, bool(deleted), protocol, created_at, changed_at, of_jobs, of_steps))
    return clusters


def denied_clusters(server: Server) -> set[str]:
    """Deleted ones. That is no error, since slurmdbd drops the tables of one that had no jobs."""
    return {name.lower() for name, deleted, *_ in server.rows("clusters") if deleted and _is_denied(server, name)}


def _is_denied(server: Server, cluster: str) -> bool:
    return server.is_denied(f"{cluster}_job_table")


def _columns(server: Server, table: str, needed: str) -> set[str]:
    columns = server.columns(table)
    if missing := [column for column in needed.split() if column not in columns]:
        raise TresauditError(
            f"{table} has no column {', '.join(missing)}, or the user may not read it; "
            "for this release of Slurm use --sacct, or leave the cluster out with -M"
        )
    return columns
