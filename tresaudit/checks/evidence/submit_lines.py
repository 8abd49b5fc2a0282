"""What the command lines of jobs and steps ask for, on the nodes that they were given."""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from tresaudit.checks.command_lines import read_command_lines
from tresaudit.checks.needs import Need
from tresaudit.loading.load import Loaded
from tresaudit.site.inventory import Inventory
from tresaudit.slurm.gres import gres_name, with_totals
from tresaudit.slurm.request import JobRequest, SubmitLine, gres_asked

NEEDS: dict[str, Need] = {}

_GRES_OPTIONS = {
    *("gres", "gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task", "tres-per-task"),
    *("ntasks-per-gpu", "ntasks-per-tres"),
}
_SIZE_OPTIONS = {"nodes", "ntasks", "ntasks-per-node", "nodelist", "nodefile", "exclude", "relative", "multi-prog"}
_UNUSUAL_STEPS = {"external-launcher", "interactive", "preserve-env", "jobid"}
_WANTED = {*_GRES_OPTIONS, "nodes", "ntasks", "cpus-per-gpu", "mem-per-gpu"}

_ROWS = """
select run, null::varchar as step, coalesce(try_cast(split_part(job_id, '+', 2) as integer), 0) as component, a.nodes,
    submit_line, job_name
from job_rows join tres_sets a on a.set_id = alloc_set
where a.nodes > 0 and may_name_gres(submit_line)
union all
select run, step, null, a.nodes, s.submit_line, step_name
from step_rows s join tres_sets a on a.set_id = s.alloc_set
where is_numbered(step) and a.nodes > 0 and s.submit_line is not null and (
    may_name_gres(s.submit_line)
    or run in (select run from job_rows join tres_sets on set_id = alloc_set where gpus + mps + shards > 0)
)"""
_CASE = pa.schema(
    {
        **{"line": "int32", "component": "int32", "nodes": "int64", "ask": "int32"},
        **dict.fromkeys(("nodes_asked", "tasks_asked", "tasks_per_gpu", "cpus_per_gpu", "mem_per_gpu"), "int64"),
        **dict.fromkeys(("is_exclusive", "is_deferred", "fixes_nodes", "names_gpus", "inherits", "is_plain"), "bool"),
        "wants_none": "bool",
    }
)
_GRES = pa.schema({"ask": "int32", "tres": "string", "asked": "int64", "per_node": "int64", "option": "string"})
_FILTERS = pa.schema({"cluster": "string", "has_filters": "bool", "tracked": pa.list_(pa.string())})


def load(loaded: Loaded) -> None:
    db = loaded.db
    db.execute(
        """create macro may_name_gres(line) as
        contains(line, ' --g') or contains(line, ' -G') or contains(line, '-per-g') or contains(line, 'tres')"""
    )
    lines = read_command_lines(db, "record_lines", _ROWS, _WANTED)
    cases, gres = [], []
    for ask, case in enumerate(db.rows("select distinct line, component, nodes from record_lines")):
        line = lines[case["line"]]
        if line and (request := _component(line, case["component"])):
            cases.append((*case.values(), ask, *_facts(request, line)))
            gres += [(ask, *row) for row in _gres(request, case["nodes"])]
    db.create_from_rows("asks", _CASE, cases)
    db.create_from_rows("asked_gres", _GRES, gres)
    inventories = [each.inventory for each in loaded.described.descriptions if each.inventory.tracked_tres]
    db.create_from_rows("submit_filters", _FILTERS, list(map(_filters, inventories)))
    db.run("evidence/submit_lines")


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
        return (
            "--gres" if gres_name(tres).removeprefix("gres/") in request.options.get("gres", "") else "--gpus-per-node"
        )
    if is_in(request.per_job):
        return "--gpus"
    if is_in(request.per_task):
        return "--gpus-per-task" if "gpus-per-task" in request.options else "--tres-per-task"
    return "--gpus-per-socket" if is_in(request.per_socket) else "--ntasks-per-gpu"
