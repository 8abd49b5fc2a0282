"""What a command or a call was given: where the records are, which are wanted and what they are held against."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

LISTS = ("columns", "jobs", "clusters", "user", "accounts", "partition", "qos")


@dataclass(frozen=True)
class Inputs:
    """Each field is the command-line option of its name. LISTS are given as in sacct, with commas."""

    files: Sequence[Path] = ()
    sacct: bool = False
    db: str | None = None
    slurmdbd_conf: Path | None = None
    db_option_file: Path | None = None
    timeout: float | None = None
    wait: float | None = None

    columns: str | None = None
    delimiter: str | None = None
    timezone: str | None = None
    time_format: str | None = None
    encoding: str | None = None
    cluster_name: str | None = None

    starttime: str | None = None
    endtime: str | None = None
    jobs: str | None = None
    clusters: str | None = None
    user: str | None = None
    accounts: str | None = None
    partition: str | None = None
    qos: str | None = None
    with_sub_accounts: bool = False
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    as_of: str | None = None

    config: Path | None = None
    expect: Path | None = None
    hostfile: Path | None = None
    scontrol: Sequence[Path] = ()
    sacctmgr: Sequence[Path] = ()

    threads: int | None = None
    memory_mib: int | None = None

    @property
    def names_database(self) -> bool:
        return bool(self.db or self.slurmdbd_conf or self.db_option_file)

    @property
    def node_filters(self) -> tuple[str, str]:
        """--include and --exclude, each with its repeats joined."""
        return "@".join(self.include), "@".join(self.exclude)

    @property
    def selects_by_node(self) -> bool:
        return bool(self.include or self.exclude)

    @property
    def names_source(self) -> bool:
        return bool(self.files or self.sacct or self.names_database)
