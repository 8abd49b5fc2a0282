"""The tables, defined once. A value that the source lacks is null."""

from collections.abc import Mapping

import pyarrow as pa

TIME = pa.timestamp("us", "UTC")
_TEXT, _COUNT, _FLAG = pa.string(), pa.int64(), pa.bool_()
_TRES = pa.map_(_TEXT, _COUNT)

_COLUMNS = {
    "run_id": (_TEXT, "Names one run of a job: cluster, raw job id and submit time."),
    "cluster": (_TEXT, "Cluster, or `--cluster-name`."),
    "job_id": (_TEXT, "As sacct prints it, without a step: `12`, `12_4`, `12+1`."),
    "job_id_raw": (_COUNT, "The job's own number."),
    "db_index": (pa.uint64(), "The primary key of the run in slurmdbd."),
    "step": (_TEXT, "`batch`, `extern`, `interactive`, `0` or `0+1`."),
    "job_name": (_TEXT, "The job's name."),
    "step_name": (_TEXT, "The step's name."),
    "user": (_TEXT, "The job's owner."),
    "account": (_TEXT, "The account that is charged."),
    "partition": (_TEXT, "The partition; several with commas while the job is pending."),
    "qos": (_TEXT, "The quality of service."),
    "reservation": (_TEXT, "The reservation in which the job ran."),
    "constraints": (_TEXT, "The features that were asked for."),
    "state": (_TEXT, "Such as `COMPLETED` or `CANCELLED`, without `by UID`."),
    "submit_time": (TIME, "When the run was submitted."),
    "eligible_time": (TIME, "When the run could first have started."),
    "start_time": (TIME, "Null if it has not started."),
    "end_time": (TIME, "Null if it has not ended."),
    "times_exact": (_FLAG, "False for local times in the hour of a clock change, and times cut by `sacct -T`."),
    "elapsed_s": (_COUNT, "Seconds run, less those suspended."),
    "suspended_s": (_COUNT, "Seconds suspended."),
    "time_limit_s": (_COUNT, "The job's own time limit; null if unlimited or the partition's."),
    "nodes": (_COUNT, "NNodes: the nodes allocated, or asked for by a job that has none."),
    "node_list": (_TEXT, "The allocated hosts, such as `gpu[01-02]`."),
    "tasks": (_COUNT, "NTasks."),
    "submit_line": (_TEXT, "The command line as Slurm keeps it, without quoting."),
    "req_tres": (_TRES, "ReqTRES as a map of name to count, memory in MiB."),
    "alloc_tres": (_TRES, "AllocTRES as a map of name to count, memory in MiB."),
    "req_tres_text": (_TEXT, "ReqTRES as read. Empty if Slurm has none, null if the source does not say."),
    "alloc_tres_text": (_TEXT, "AllocTRES as read. Empty if Slurm has none, null if the source does not say."),
    "cpus": (_COUNT, "Allocated CPUs."),
    "mem_mib": (_COUNT, "Allocated memory."),
    "gpus": (_COUNT, "The `gres/gpu` entry, or else the sum of the typed ones. Null without AllocTRES."),
    "gpu_type": (_TEXT, "The allocated GPU types, joined by commas."),
    "mps": (_COUNT, "Allocated MPS shares, counted like `gpus`."),
    "shards": (_COUNT, "Allocated shards, counted like `gpus`."),
    "billing": (_COUNT, "The allocated billing count."),
    "steps_listed": (_FLAG, "Whether the source listed steps from the time when this job ran."),
    "steps_since": (TIME, "Steps that ended before this may have been cut by a window or a purge."),
    "table_notes": (pa.list_(_TEXT), "What slurmdbd's row shows and sacct hides. Null unless read with `--db`."),
    "erased": (_FLAG, "Whether `prune --user` has blanked the run's identity and free text."),
    "source": (_TEXT, "`file`, `sacct` or `db`."),
    "observed_at": (TIME, "When the record was last read; for a file, the latest time in it."),
    "line": (_COUNT, "The record's place in its listing."),
    "finding_id": (_TEXT, "A hash of check, run, step, TRES, node and rule."),
    "check_id": (_TEXT, "The check, as `tresaudit checks` lists it."),
    "rule": (_TEXT, "Which of the check's rules is broken, where it has several."),
    "cause": (_TEXT, "What the findings of one group have in common."),
    "severity": (_TEXT, "`error`, `warning` or `info`."),
    "node": (_TEXT, "The node concerned."),
    "tres": (_TEXT, "The TRES concerned, such as `gres/gpu` or `gres/gpu:a100`."),
    "expected": (_TEXT, "What the record should say."),
    "expected_from": (_TEXT, "Where that expectation comes from."),
    "actual": (_TEXT, "What the record says."),
    "message": (_TEXT, "The fault in a sentence."),
    "status": (_TEXT, "`new`, `known`, `resolved` or `waived`."),
    "waiver": (_TEXT, "The reason given for a waived finding."),
    "occurred_at": (TIME, "When the fault happened."),
    "first_seen": (TIME, "When an audit first found it."),
    "resolved_at": (TIME, "When an audit found it gone."),
    "raised_in": (_COUNT, "The number of the audit in which it last became new."),
    "hours_at_stake": (pa.float64(), "Hours of `tres` that are in doubt. Sum them from the `stakes` view."),
    "audit": (_COUNT, "The audit's number in this store, from 1."),
    "started_at": (TIME, "When the audit began."),
    "finished_at": (TIME, "When the audit ended."),
    "window_start": (TIME, "The start of the period that was read."),
    "window_end": (TIME, "The end of the period that was read."),
    "clusters": (pa.list_(_TEXT), "The clusters that were read."),
    "jobs": (_COUNT, "Runs audited."),
    "steps": (_COUNT, "Steps audited."),
    "rows_rejected": (_COUNT, "Rows that could not be read."),
    "findings": (_COUNT, "Findings on the records audited."),
    "new_findings": (_COUNT, "Those of them that were new."),
    "tresaudit_version": (_TEXT, "The release that ran the audit."),
    "slurm_version": (_TEXT, "Slurm's release, where the source tells it."),
    "outcome": (_TEXT, "The gravest unwaived finding, `error` or `warning`; else `clean`, or `empty` without jobs."),
}
MEANINGS = {name: meaning for name, (_, meaning) in _COLUMNS.items()}


def _table(names: str) -> pa.Schema:
    return pa.schema([(name, _COLUMNS[name][0]) for name in names.split()])


# What every source yields: jobs and steps in one stream, in listing order. A job has a null `step`.
RECORD = _table(
    """line cluster job_id job_id_raw db_index step job_name user account partition qos reservation constraints state
    submit_time eligible_time start_time end_time times_exact elapsed_s suspended_s time_limit_s nodes node_list cpus
    tasks submit_line req_tres_text alloc_tres_text table_notes"""
)
JOBS = _table(
    """run_id cluster job_id job_id_raw db_index job_name user account partition qos reservation constraints state
    submit_time eligible_time start_time end_time times_exact elapsed_s suspended_s time_limit_s nodes node_list
    submit_line req_tres alloc_tres cpus mem_mib gpus gpu_type mps shards billing req_tres_text alloc_tres_text
    steps_listed steps_since table_notes erased source observed_at"""
)
STEPS = _table(
    """run_id cluster job_id job_id_raw db_index step step_name user account partition state
    submit_time start_time end_time times_exact elapsed_s suspended_s nodes node_list tasks submit_line
    alloc_tres cpus mem_mib gpus gpu_type mps shards billing alloc_tres_text table_notes source observed_at"""
)
FINDINGS = _table(
    """finding_id check_id rule cause severity status cluster job_id job_name step node tres expected expected_from
    actual message hours_at_stake occurred_at first_seen resolved_at raised_in waiver run_id user account partition
    submit_time"""
)
AUDITS = _table(
    """audit started_at finished_at source clusters window_start window_end jobs steps rows_rejected findings
    new_findings tresaudit_version slurm_version outcome"""
)
TABLES = {"jobs": JOBS, "steps": STEPS, "findings": FINDINGS, "audits": AUDITS}

PERSONAL = ("user", "job_name", "step_name", "submit_line", "constraints", "reservation")
FINDING_TEXTS = ("rule", "cause", "expected", "expected_from", "actual", "message")
ERASED = "(erased)"
SEVERITIES = ("error", "warning", "info")


def records(columns: Mapping[str, pa.Array]) -> pa.RecordBatch:
    """A batch in the RECORD schema, with nulls for the columns that are not given."""
    size = len(columns["line"])
    arrays = [columns[f.name].cast(f.type) if f.name in columns else pa.nulls(size, f.type) for f in RECORD]
    return pa.record_batch(arrays, schema=RECORD)
