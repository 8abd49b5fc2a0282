"""Turns a page of the tables' rows into the records that sacct would show, and notes what it would hide."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tresaudit import schema
from tresaudit.slurm.exit_code import spell_exit_code
from tresaudit.slurm.hostlist import count_hosts
from tresaudit.slurm.job_id import task_ranges
from tresaudit.sources.listing import Problem
from tresaudit.sources.slurmdbd import notation
from tresaudit.sources.slurmdbd.clusters import Cluster
from tresaudit.sources.slurmdbd.notation import NO_VAL, RESIZING, SUSPENDED, TresNames
from tresaudit.sources.slurmdbd.packed import Packed
from tresaudit.sources.usage import usage_of_tables

Numbers = NDArray[np.int64]
Columns = dict[str, pa.Array]

_NULL = pa.scalar(None, pa.string())
_SPELT = pa.struct({"text": pa.string(), "notes": pa.string(), "nodes": pa.int64()})
_JOB_TEXTS = ("account", "partition", "qos", "reservation", "constraints", "wckey", "comment")


class Page:
    """`batch` has each job followed by its steps, in the order of their keys."""

    def __init__(self, cluster: Cluster, jobs: Packed, steps: Packed, tres: TresNames, now: int, lines: int) -> None:
        self._cluster, self._tres, self._now = cluster, tres, now
        self._job_end, self._job_state = jobs.time("time_end"), jobs.number("state")
        job_keys, step_keys = jobs.keys(), steps.keys()
        of_jobs = self._jobs(jobs)
        of_steps = self._steps(steps, pc.index_in(pa.array(step_keys), pa.array(job_keys)), of_jobs)

        keys = np.concatenate([job_keys, step_keys])
        places = (np.concatenate([np.full(jobs.size, -(2**63)), steps.number(x)]) for x in ("step_het_comp", "id_step"))
        order = pa.array(np.lexsort([*places, keys]))
        columns = {name: _stacked(name, (of_jobs, jobs.size), (of_steps, steps.size)) for name in of_jobs | of_steps}
        columns = {name: values.take(order) for name, values in {**columns, "db_index": pa.array(keys)}.items()}
        columns |= {
            "line": pa.array(np.arange(len(keys)) + lines + 1),
            "cluster": pa.repeat(cluster.name.lower(), len(keys)),
            "times_exact": pa.repeat(True, len(keys)),
            "table_notes": _each_distinct(columns["table_notes"], _tokens, pa.list_(pa.string())),
        }
        self.problems = _drop_bad_node_lists(columns)
        self.batch = schema.records(columns)

    def _jobs(self, jobs: Packed) -> Columns:
        start, end, eligible = jobs.time("time_start"), self._job_end, jobs.time("time_eligible")
        too_late = np.where(end > 0, np.maximum(start - end, 0), 0)
        start = start - too_late
        if self._cluster.starts_unstarted_jobs:
            start = np.where(start == 0, end, start)
        requested, allocated = (self._spelt(jobs, field) for field in ("tres_req", "tres_alloc"))
        in_tres = pc.if_else(pc.equal(jobs.text("tres_alloc"), ""), requested.field("nodes"), allocated.field("nodes"))
        nodes, minutes, user = jobs.number("nodes_alloc"), jobs.number("timelimit"), jobs.text("user")
        uids = pa.array(jobs.number("id_user"), mask=np.asarray(pc.not_equal(user, "")))
        notes = [
            _each_distinct(too_late, lambda seconds: f"end-before-start:{seconds} " if seconds else ""),
            pc.if_else(eligible == 0, "never-eligible ", ""),
            pc.if_else(jobs.number("has_association") == 0, "no-association ", ""),
        ]
        return {
            **self._shared(jobs, self._job_state, start, end),
            **{field: _null_if_blank(jobs.text(field)) for field in _JOB_TEXTS},
            "job_id": _job_ids(jobs),
            "job_id_raw": pa.array(jobs.number("id_job")),
            "user": pc.coalesce(_each_distinct(uids, notation.user_name), user),
            "submit_time": _times(jobs.time("time_submit")),
            "eligible_time": _times(eligible),
            "time_limit_s": pa.array(minutes * 60, mask=(minutes == 0) | (minutes >= NO_VAL)),
            "nodes": pc.if_else(nodes == 0, in_tres, nodes),
            "req_tres_text": requested.field("text"),
            "alloc_tres_text": allocated.field("text"),
            "table_notes": _joined(*notes, requested.field("notes"), allocated.field("notes")),
        }

    def _steps(self, steps: Packed, job: pa.Array, of_jobs: Mapping[str, pa.Array]) -> Columns:
        """`job` is the position of each step's job, or null."""
        job_end, job_state = (np.asarray(pc.take(x, job).fill_null(0)) for x in (self._job_end, self._job_state))
        end = steps.time("time_end")
        borrows = (end == 0) & (job_end > 0) & ~((job_state == RESIZING) & self._cluster.steps_outlive_resizes)
        state, end = np.where(borrows, job_state, steps.number("state")), np.where(borrows, job_end, end)
        step, allocated = _each_distinct(steps.number("id_step"), notation.step_name), self._spelt(steps, "tres_alloc")
        component = _each_distinct(steps.number("step_het_comp"), lambda n: f"+{n}" if n < NO_VAL else "")
        return {
            **self._shared(steps, state, steps.time("time_start"), end),
            **{name: of_jobs[name].take(job) for name in ("job_id", "job_id_raw", "account")},
            **usage_of_tables(steps.text, self._tres.names),
            "step": _joined(step, component),
            "nodes": pa.array(steps.number("nodes_alloc")),
            "tasks": pa.array(steps.number("task_cnt")),
            "alloc_tres_text": allocated.field("text"),
            "table_notes": _joined(pc.if_else(borrows, "left-open ", ""), allocated.field("notes")),
        }

    def _shared(self, rows: Packed, state: Numbers, start: Numbers, end: Numbers) -> Columns:
        # During a suspension the column holds a time: when it began, less the seconds suspended before.
        suspended = rows.time("time_suspended")
        suspended = np.where(state == SUSPENDED, np.maximum(self._now - suspended, 0), suspended)
        elapsed = np.where(start == 0, 0, np.where(end == 0, self._now, end) - start) - suspended
        return {
            "job_name": _null_if_blank(rows.text("name")),
            "state": _each_distinct(state, notation.state_name),
            "start_time": _times(start),
            "end_time": _times(end),
            "elapsed_s": pa.array(np.maximum(elapsed, 0)),
            "suspended_s": pa.array(suspended),
            "node_list": _null_if_blank(rows.text("nodelist"), "None assigned", "(null)", "(unknown)"),
            "submit_line": _null_if_blank(rows.text("submit_line")),
            "exit_code": _each_distinct(rows.number("exit_code"), self._exit_code),
        }

    def _exit_code(self, wait_status: int) -> str | None:
        return spell_exit_code(wait_status, self._cluster.keeps_high_exit_statuses)

    def _spelt(self, rows: Packed, field: str) -> pa.Array:
        return _each_distinct(rows.text(field), self._tres.spell, _SPELT)


def _job_ids(jobs: Packed) -> pa.Array:
    array, task, mask = jobs.number("id_array_job"), jobs.number("id_array_task"), jobs.text("array_task_str")
    throttle = _each_distinct(jobs.number("array_max_tasks"), lambda most: f"%{most}" if most else "")
    of_range = _joined(jobs.text("id_array_job"), "_[", _each_distinct(mask, task_ranges), throttle, "]")
    of_task = _joined(jobs.text("id_array_job"), "_", jobs.text("id_array_task"))
    of_component = _joined(jobs.text("het_job_id"), "+", jobs.text("het_job_offset"))
    ids = pc.if_else(jobs.number("het_job_id") > 0, of_component, jobs.text("id_job"))
    ids = pc.if_else((array > 0) & (task < NO_VAL), of_task, ids)
    return pc.if_else(pc.not_equal(mask, ""), of_range, ids)


def _drop_bad_node_lists(columns: Columns) -> list[Problem]:
    faults = _each_distinct(columns["node_list"], _node_list_fault)
    columns["node_list"] = pc.if_else(faults.is_null(), columns["node_list"], _NULL)
    ids = [columns[name] for name in ("line", "job_id", "step")]
    bad = pa.table([*ids, faults], ["line", "job", "step", "fault"]).filter(faults.is_valid()).to_pylist()
    return [
        Problem(row["line"], False, f"NodeList: {row['fault']}", ".".join(filter(None, (row["job"], row["step"]))))
        for row in bad
    ]


@lru_cache(maxsize=2**16)
def _node_list_fault(text: str) -> str | None:
    try:
        count_hosts(text)
    except ValueError as error:
        return str(error)
    return None


def _each_distinct(values: Any, convert: Callable[[Any], object], result: pa.DataType = _NULL.type) -> pa.Array:
    coded = pc.dictionary_encode(values)
    return pa.array([convert(value) for value in coded.dictionary.to_pylist()], result).take(coded.indices)


def _stacked(name: str, *parts: tuple[Columns, int]) -> pa.Array:
    kind = next(columns[name].type for columns, _ in parts if name in columns)
    return pa.concat_arrays([columns[name] if name in columns else pa.nulls(size, kind) for columns, size in parts])


def _tokens(notes: str) -> list[str]:
    return list(dict.fromkeys(notes.split()))


def _joined(*texts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*texts, "")


def _times(seconds: Numbers) -> pa.Array:
    return pa.array(seconds, pa.timestamp("s", "UTC"), mask=seconds == 0)


def _null_if_blank(texts: pa.Array, *blanks: str) -> pa.Array:
    return pc.if_else(pc.is_in(texts, pa.array(["", *blanks])) if blanks else pc.equal(texts, ""), _NULL, texts)
