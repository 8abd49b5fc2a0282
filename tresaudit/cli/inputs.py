"""The options that make up `Inputs`, declared once for every command that reads records."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from typer import Argument, Option

from tresaudit.cli.options import ConfigOption, HostfileOption, SacctmgrOption, ScontrolOption, refuse_nan
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import LISTS, Inputs

Command = Callable[..., None]


def _option(*names: str, metavar: str | None = None, help: str, **settings: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False, **settings)


_LIVE = {
    "sacct": _option("--sacct", help="Run sacct. This is the default, unless the config names a database."),
    "db": _option("--db", metavar="URL", help="Read slurmdbd's tables: mysql+pymysql://USER@HOST/slurm_acct_db"),
    "slurmdbd_conf": _option("--slurmdbd-conf", metavar="FILE", help="Read the tables with this file's Storage* keys."),
    "db_option_file": _option("--db-option-file", metavar="FILE", help="Read the tables with a MySQL option file."),
    "timeout": _option(
        "--timeout",
        metavar="SECONDS",
        min=0.001,
        max=1e6,
        callback=refuse_nan,
        help="For each call to Slurm or the database.",
    ),
}
_TEXT = {
    "wait": _option(
        "--wait",
        metavar="SECONDS",
        min=0,
        max=1e9,
        callback=refuse_nan,
        help="With -j: wait until the jobs are recorded whole.",
    ),
    "columns": _option("--columns", metavar="A,B,C", help="The fields of text without a header."),
    "delimiter": _option("--delimiter", metavar="STR", help="Needed only where the header does not show it."),
    "time_format": _option("--time-format", metavar="PATTERN", help="How the text spells times, as for strptime."),
    "encoding": _option("--encoding", metavar="NAME", help="The text's encoding. Default: UTF-8."),
    "cluster_name": _option("--cluster-name", metavar="NAME", help="For text without a Cluster column."),
}
_PERIOD = {
    "starttime": _option("-S", "--starttime", metavar="TIME", help="Such as 2025-03-01, yesterday or now-7days."),
    "endtime": _option("-E", "--endtime", metavar="TIME", help="The period ends just before this."),
    "clusters": _option("-M", "--clusters", metavar="LIST", help="Default: all."),
}
_FILTERS = {
    "jobs": _option("-j", "--jobs", metavar="LIST", help="Such as 12,13_4. An array's id selects all its tasks."),
    "user": _option("-u", "--user", metavar="LIST", help="User names."),
    "accounts": _option("-A", "--accounts", metavar="LIST", help="Accounts."),
    "partition": _option("-r", "--partition", metavar="LIST", help="Partitions."),
    "qos": _option("--qos", metavar="LIST", help="Qualities of service."),
    "with_sub_accounts": _option("--with-sub-accounts", help="With -A: also the accounts below them."),
    "include": _option("-i", "--include", metavar="HOSTS", help="Only jobs on these: host[:slot,slot]@host..."),
    "exclude": _option("-e", "--exclude", metavar="HOSTS", help="Only jobs that touch something else."),
    "hostfile": get_args(HostfileOption)[1],
    "scontrol": get_args(ScontrolOption)[1],
    "sacctmgr": get_args(SacctmgrOption)[1],
}
_EXPECTED = {"expect": _option("--expect", metavar="FILE", help="Counts that jobs must have, as [[expect]] tables.")}
_GENERAL = {
    "timezone": _option("--timezone", metavar="ZONE", help="For times without an offset. Default: the local zone."),
    "as_of": _option("--as-of", metavar="TIME", help="Now. Default: the clock, or for a file the latest time in it."),
    "config": get_args(ConfigOption)[1],
    "threads": _option("--threads", metavar="N", min=1, max=4096, help="Default: at most 4."),
    "memory_mib": _option("--memory-mib", metavar="N", min=128, help="What DuckDB may hold before it spills to disk."),
}
_FILES = Argument(
    metavar="FILE", help="sacct's parsable output, also .gz or .zst; - is standard input.", show_default=False
)
_FROM = _option("--from", metavar="FILE", help="sacct's parsable output; - is standard input.")

GROUPS: dict[str, dict[str, Any]] = {
    "files": {"files": _FILES, **_TEXT},
    "from": {"files": _FROM, **_TEXT},
    "live": _LIVE,
    "period": _PERIOD,
    "filters": _FILTERS,
    "expected": _EXPECTED,
    "general": _GENERAL,
}


def takes_inputs(*groups: str, without: Sequence[str] = ()) -> Callable[[Command], Command]:
    """Puts the options of these GROUPS, and the general ones, in the place of a command's `inputs` parameter.

    Its `store` parameter defaults to the config's, unless it is a query that is given a source.
    """
    options = {
        name: option for group in (*groups, "general") for name, option in GROUPS[group].items() if name not in without
    }
    types = {field.name: field.type for field in fields(Inputs)}

    def parameter(name: str) -> inspect.Parameter:
        kind: Any = types[name]
        if name in LISTS:
            kind = list[str] | None
        elif get_origin(kind) is Sequence:
            kind = list[Path] | None if get_args(kind) == (Path,) else list[str] | None
        default = False if kind is bool else None
        return inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, options[name]]
        )

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_inputs(**given: Any) -> None:
            from tresaudit.common import engine

            engine.start_early()
            values = {name: given.pop(name) for name in options}
            values = {name: ",".join(x) if name in LISTS else x for name, x in values.items() if x is not None}
            inputs = Inputs(**values)
            is_asking_a_source = "from" in groups and inputs.names_source
            if "store" in given and not (given["store"] or given.get("no_store") or is_asking_a_source):
                given["store"] = _configured_store(inputs, is_required=declared["store"].default is not None)
            command(inputs=inputs, **given)

        declared = inspect.signature(command).parameters
        own = [p.replace(kind=p.KEYWORD_ONLY) for p in declared.values() if p.name != "inputs"]
        own = [p.replace(default=None) if p.name == "store" and p.default is p.empty else p for p in own]
        parameters = [*own, *map(parameter, options)]
        with_inputs.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_inputs.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_inputs

    return decorate


def _configured_store(inputs: Inputs, is_required: bool) -> Path | None:
    from tresaudit.site.config import load_config

    if not (path := load_config(inputs.config).store.path) and is_required:
        raise TresauditError("give --store DIR, or set store.path in the config")
    return path
