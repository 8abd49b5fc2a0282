"""What the command lines of jobs and steps ask for, on the nodes that they were given."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa

from tresaudit.checks.command_lines import number_command_lines, parsed_command_lines
from tresaudit.site.inventory import Inventory
from tresaudit.site.scontrol import Description
from tresaudit.slurm.gres import gres_name, with_totals
from tresaudit.slurm.request import JobRequest, SubmitLine, gres_asked
from tresaudit.workspace import Database, Supply

LINES = Supply(
    {
        "record_lines": "A job or step, with the number of its command line.",
        "line_requests": "What one component of a distinct command line asks for on so many nodes.",
        "line_gres": "A GRES that one of `line_requests` names, with its count.",
        "line_options": "An option that is, or may be, part of one of `line_requests`.",
    },
    reads=("lines_to_parse",),
)
FILTERS = Supply({"submit_filters": "A described cluster: whether a plugin can change requests, and what it tracks."})

_GRES_OPTIONS = {
    *("gres", "gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task", "tres-per-task"),
    *("ntasks-per-gpu", "ntasks-per-tres"),
}
_SIZE_OPTIONS = {"nodes", "ntasks", "ntasks-per-node", "nodelist", "nodefile", "exclude", "relative", "multi-prog"}
_UNUSUAL_STEPS = {"external-launcher", "interactive", "preserve-env", "jobid"}
_WANTED = {*_GRES_OPTIONS, "exclusive", "nodes", "ntasks", "cpus-per-gpu", "mem-per-gpu", "partition"}
_WANTED |= {"hint", "threads-per-core"}

_CASE = pa.schema(
    {
        **{"line": "int32", "component": "int32", "nodes": "int64", "request": "int32"},
        **dict.fromkeys(("nodes_asked", "tasks_asked", "tasks_per_gpu", "cpus_per_gpu", "mem_per_gpu"), "int64"),
        **dict.fromkeys(("is_exclusive", "is_deferred", "fixes_nodes", "names_gpus", "inherits", "is_plain"), "bool"),
        **dict.fromkeys(("wants_none", "has_several_partitions"), "bool"),
    }
)
_GRES = pa.schema({"request": "int32", "tres": "string", "asked": "int64", "per_node": "int64", "option": "string"})
_OPTION = pa.schema({"request": "int32", "option": "string"})
_FILTERS = pa.schema({"cluster": "string", "has_filters": "bool", "tracked": pa.list_(pa.string())})


def create_lines(db: Database) -> None:
    number_command_lines(db, "record_lines", "from lines_to_parse", _WANTED)
    lines = parsed_command_lines(db, "record_lines")
    cases, gres, options = [], [], []
    for number, case in enumerate(db.rows("select distinct line, component, nodes from record_lines")):
        line = lines[case["line"]]
        if line and (request := _component(line, case["component"])):
            cases.append((*case.values(), number, *_facts(request, line)))
            gres += [(number, *row) for row in _gres(request, case["nodes"]) if case["nodes"]]
            options += [(number, option) for option in _options(request, line)]
    db.create_from_rows("line_requests", _CASE, cases)
    db.create_from_rows("line_gres", _GRES, gres)
    db.create_from_rows("line_options", _OPTION, options)


def create_filters(db: Database, descriptions: Sequence[Description]) -> None:
    inventories = [each.inventory for each in descriptions if each.inventory.tracked_tres]
    db.create_from_rows("submit_filters", _FILTERS, list(map(_filters, inventories)))


def _options(request: JobRequest, line: SubmitLine) -> set[str]:
    """--exclusive=user, =mcs and =topo give no whole node, so they do not count as `exclusive`.

    `one-thread` stands for any way of asking for one thread on each core.
    """
    options = request.options.keys() - ({"exclusive"} if not request.exclusive else set()) | line.doubtful
    return options | {"one-thread"} if request.threads_per_core == 1 else options


def _filters(inventory: Inventory) -> tuple[str | None, bool, list[str]]:
    return inventory.cluster, inventory.has_filters, sorted(inventory.tracked_tres or ())


def _component(line: SubmitLine, offset: int | None) -> JobRequest | None:
    """A step has no offset, and its record does not say which of several components it is."""
    if offset is None:
        return line.components[0] if len(line.components) == 1 else None
    return line.components[offset] if offset < len(line.components) else None


def _facts(request: JobRequest, line: SubmitLine) -> tuple[int | None, ...]:
    possible = {*request.options, *line.doubtful}
    inherits = not possible & (_GRES_OPTIONS | _UNUSUAL_STEPS)
    return (
        *(request.min_nodes, request.ntasks, request.ntasks_per_gpu, request.cpus_per_gpu, request.mem_per_gpu),
        request.exclusive or "exclusive" in line.doubtful,
        bool(possible & {"hold", "begin", "dependency"}),
        bool(request.min_nodes) and request.min_nodes == request.max_nodes,
        request.names_gpus,
        inherits,
        inherits and not possible & _SIZE_OPTIONS,
        request.options.get("gres", "").lower() == "none" and len(possible & _GRES_OPTIONS) == 1,
        len(request.partitions) > 1 or "partition" in line.doubtful,
    )


def _gres(request: JobRequest, nodes: int) -> Iterator[tuple[str, int | None, int | None, str]]:
    """Each TRES with its total and its count on each node, where they are fixed, and the option that decides them."""
    asked, per_node = gres_asked(request, nodes, request.ntasks), with_totals(request.per_node)
    for tres in dict.fromkeys([*request.gres, *map(gres_name, request.gres), *asked]):
        total, each = asked.get(tres), per_node.get(tres)
        if total is None or total < 2**63:
            yield tres, total or None, each if each and each * nodes == total else None, _option(request, tres)


def _option(request: JobRequest, tres: str) -> str:
    def is_in(counts: Mapping[str, int]) -> bool:
        return tres in with_totals(counts)

    if is_in(request.per_node):
        is_in_gres = gres_name(tres).removeprefix("gres/") in request.options.get("gres", "").lower()
        return "--gres" if is_in_gres else "--gpus-per-node"
    if is_in(request.per_job):
        return "--gpus"
    if is_in(request.per_task):
        return "--gpus-per-task" if "gpus-per-task" in request.options else "--tres-per-task"
    return "--gpus-per-socket" if is_in(request.per_socket) else "--ntasks-per-gpu"
