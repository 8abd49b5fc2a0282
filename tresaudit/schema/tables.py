"""Every stored table and column, each declared once. The working tables, the merge, the files and their migration,
erasure, anonymizing and docs/schema.md all follow from this. A value that the source lacks is null.
"""

import pyarrow as pa

from tresaudit.schema.accounts import ACCOUNTS, QOS_FACTORS
from tresaudit.schema.bills import CLOSED
from tresaudit.schema.declaring import (
    COUNT,
    FLAG,
    NUMBER,
    TEXT,
    TEXTS,
    TIME,
    TRES,
    Column,
    Merge,
    Origin,
    Privacy,
    Table,
)
from tresaudit.schema.events import EVENTS

JOBS = Table(
    "jobs",
    "A row is one run of a job. A requeue or a resize makes another.",
    key=("run_id",),
    by_day=True,
    pruned_by=("end_time",),
    columns=(
        Column(
            "run_id",
            TEXT,
            "Names one run of a job: cluster, raw job id and submit time.",
            origin=Origin.LOAD,
            nearly_unique=True,
        ),
        Column("cluster", TEXT, "Cluster, or `--cluster-name`."),
        Column(
            "job_id",
            TEXT,
            "As sacct prints it, without a step: `12`, `12_4`, `12+1`.",
            merge=Merge.OWN_RULE,
            nearly_unique=True,
        ),
        Column("job_id_raw", COUNT, "The job's own number.", nearly_unique=True),
        Column("db_index", pa.uint64(), "The primary key of the run in slurmdbd.", nearly_unique=True),
        Column("job_name", TEXT, "The job's name.", privacy=Privacy.PERSONAL, nearly_unique=True),
        Column("user", TEXT, "The job's owner.", privacy=Privacy.PERSONAL),
        Column("account", TEXT, "The account that is charged.", privacy=Privacy.GROUP),
        Column("partition", TEXT, "The partition; several with commas while the job is pending."),
        Column("qos", TEXT, "The quality of service.", privacy=Privacy.GROUP),
        Column("reservation", TEXT, "The reservation in which the job ran.", privacy=Privacy.PERSONAL),
        Column("constraints", TEXT, "The features that were asked for.", privacy=Privacy.PERSONAL),
        Column("state", TEXT, "Such as `COMPLETED` or `CANCELLED`, without `by UID`."),
        Column("submit_time", TIME, "When the run was submitted.", merge=Merge.OWN_RULE, nearly_unique=True),
        Column(
            "eligible_time", TIME, "When the run could first have started.", merge=Merge.OWN_RULE, nearly_unique=True
        ),
        Column("start_time", TIME, "Null if it has not started.", merge=Merge.OWN_RULE, nearly_unique=True),
        Column("end_time", TIME, "Null if it has not ended.", merge=Merge.OWN_RULE, nearly_unique=True),
        Column(
            "times_exact",
            FLAG,
            "False for local times in the hour of a clock change, and times cut by `sacct -T`.",
            merge=Merge.OWN_RULE,
        ),
        Column("elapsed_s", COUNT, "Seconds run, less those suspended.", merge=Merge.WITH_ITS_TIMES),
        Column("suspended_s", COUNT, "Seconds suspended.", merge=Merge.WITH_ITS_TIMES),
        Column("time_limit_s", COUNT, "The job's own time limit; null if unlimited or the partition's."),
        Column("nodes", COUNT, "NNodes: the nodes allocated, or asked for by a job that has none."),
        Column("node_list", TEXT, "The allocated hosts, such as `gpu[01-02]`."),
        Column(
            "submit_line",
            TEXT,
            "The command line as Slurm keeps it, without quoting.",
            privacy=Privacy.PERSONAL,
            may_hold_secrets=True,
            nearly_unique=True,
        ),
        Column("req_tres", TRES, "ReqTRES as a map of name to count, memory in MiB.", origin=Origin.TRES_ENTRY),
        Column("alloc_tres", TRES, "AllocTRES as a map of name to count, memory in MiB.", origin=Origin.TRES_ENTRY),
        Column("cpus", COUNT, "Allocated CPUs."),
        Column("mem_mib", COUNT, "Allocated memory.", origin=Origin.TRES_ENTRY),
        Column(
            "gpus",
            COUNT,
            "The `gres/gpu` entry, or else the sum of the typed ones. Null without AllocTRES.",
            origin=Origin.TRES_ENTRY,
        ),
        Column("gpu_type", TEXT, "The allocated GPU types, joined by commas.", origin=Origin.TRES_ENTRY),
        Column("mps", COUNT, "Allocated MPS shares, counted like `gpus`.", origin=Origin.TRES_ENTRY),
        Column("shards", COUNT, "Allocated shards, counted like `gpus`.", origin=Origin.TRES_ENTRY),
        Column("billing", COUNT, "The allocated billing count.", origin=Origin.TRES_ENTRY),
        Column(
            "req_tres_text",
            TEXT,
            "ReqTRES as read. Empty if Slurm has none, null if the source does not say.",
            origin=Origin.TRES_TEXT,
        ),
        Column(
            "alloc_tres_text",
            TEXT,
            "AllocTRES as read. Empty if Slurm has none, null if the source does not say.",
            origin=Origin.TRES_TEXT,
        ),
        Column(
            "steps_listed",
            FLAG,
            "Whether the source listed steps from the time when this job ran.",
            origin=Origin.LOAD,
            merge=Merge.OWN_RULE,
        ),
        Column(
            "steps_since",
            TIME,
            "Steps that ended before this may have been cut by a window or a purge.",
            origin=Origin.LOAD,
            merge=Merge.OWN_RULE,
        ),
        Column("table_notes", TEXTS, "What slurmdbd's row shows and sacct hides. Null unless read with `--db`."),
        Column(
            "erased",
            FLAG,
            "Whether `prune --user` has blanked the run's identity and free text.",
            origin=Origin.LOAD,
            merge=Merge.OWN_RULE,
        ),
        Column("source", TEXT, "`file`, `sacct` or `db`.", origin=Origin.LOAD),
        Column(
            "observed_at",
            TIME,
            "When the record was last read; for a file, the latest time in it.",
            origin=Origin.LOAD,
            merge=Merge.OWN_RULE,
        ),
        Column(
            "wckey", TEXT, "The workload characterization key, as sacct prints it.", privacy=Privacy.GROUP, added_in=2
        ),
        Column(
            "exit_code",
            TEXT,
            "Exit status and signal, as sacct prints them: `0:0`.",
            merge=Merge.WITH_ITS_TIMES,
            added_in=2,
        ),
        Column("comment", TEXT, "The job's comment.", privacy=Privacy.PERSONAL, may_hold_secrets=True, added_in=2),
        Column(
            "steps_until",
            TIME,
            "Steps that started after this may have been cut by a window. At most `end_time`.",
            origin=Origin.LOAD,
            merge=Merge.OWN_RULE,
            nearly_unique=True,
            added_in=2,
        ),
        Column(
            "lacks_elapsed",
            FLAG,
            "Whether it was read with neither Elapsed nor Suspended, so that its time includes any suspension.",
            origin=Origin.LOAD,
            merge=Merge.OWN_RULE,
            added_in=2,
        ),
    ),
)

STEPS = Table(
    "steps",
    "A row is one step of one run. Its identity and `submit_time` are the run's.",
    key=("run_id", "step"),
    by_day=True,
    parent="jobs",
    pruned_by=("end_time",),
    columns=(
        *JOBS.copied("run_id cluster job_id job_id_raw db_index"),
        Column("step", TEXT, "`batch`, `extern`, `interactive`, `0` or `0+1`.", merge=Merge.OWN_RULE),
        Column("step_name", TEXT, "The step's name.", privacy=Privacy.PERSONAL),
        *JOBS.copied("user account partition"),
        Column("state", TEXT, "Such as `COMPLETED` or `CANCELLED`, without `by UID`.", merge=Merge.OWN_RULE),
        *JOBS.copied("submit_time"),
        *JOBS.alike("start_time end_time times_exact elapsed_s suspended_s nodes node_list"),
        Column("tasks", COUNT, "NTasks."),
        *JOBS.alike("submit_line"),
        *JOBS.alike("alloc_tres cpus mem_mib gpus gpu_type mps shards billing"),
        *JOBS.alike("alloc_tres_text table_notes source observed_at"),
        *JOBS.alike("exit_code"),
        *(
            Column(name, NUMBER, meaning, merge=Merge.WITH_ITS_TIMES, nearly_unique=True, added_in=2)
            for name, meaning in {
                "cpu_time_s": "TotalCPU: user and system time. 0 while the step runs.",
                "sampled_cpu_time_s": "`cpu` of TRESUsageInTot: the sum of the tasks' last samples.",
                "max_rss_mib": "MaxRSS: the largest peak of one task's memory.",
                "total_rss_mib": "`mem` of TRESUsageInTot: the sum of the tasks' peaks.",
                "max_gpu_util": "`gres/gpuutil` of TRESUsageInMax: one task's highest sample, in percent of a GPU.",
                "total_gpu_util": "`gres/gpuutil` of TRESUsageInTot: the sum of the tasks' peaks, never an average.",
                "total_gpu_mem_mib": "`gres/gpumem` of TRESUsageInTot: the sum of the tasks' peaks.",
                "energy_j": "ConsumedEnergyRaw: of the whole nodes while the step ran. 0 if it is not gathered.",
            }.items()
        ),
    ),
)

DOUBTS = ("count", "allocation", "start", "end", "times")

FINDINGS = Table(
    "findings",
    "A row is one fault on one record. `job_id` and `run_id` are null if no job is concerned.",
    key=("finding_id",),
    by_day=True,
    parent="jobs",
    pruned_by=("occurred_at", "first_seen"),
    columns=(
        Column("finding_id", TEXT, "A hash of check, run, step, TRES, node and rule.", nearly_unique=True),
        Column("check_id", TEXT, "The check, as `tresaudit checks` lists it."),
        Column("rule", TEXT, "Which of the check's rules is broken, where it has several.", privacy=Privacy.CHECK_TEXT),
        Column("cause", TEXT, "What the findings of one group have in common.", privacy=Privacy.CHECK_TEXT),
        Column("severity", TEXT, "`error`, `warning` or `info`."),
        Column("status", TEXT, "`new`, `known`, `resolved` or `waived`."),
        *JOBS.copied("cluster job_id job_name"),
        *STEPS.alike("step"),
        Column("node", TEXT, "The node concerned."),
        Column("tres", TEXT, "The TRES concerned, such as `gres/gpu` or `gres/gpu:a100`."),
        Column("expected", TEXT, "What the record should say.", privacy=Privacy.CHECK_TEXT),
        Column("expected_from", TEXT, "Where that expectation comes from.", privacy=Privacy.CHECK_TEXT),
        Column("actual", TEXT, "What the record says.", privacy=Privacy.CHECK_TEXT),
        Column("message", TEXT, "The fault in a sentence.", privacy=Privacy.CHECK_TEXT),
        Column("hours_at_stake", NUMBER, "Hours of `tres` that are in doubt. Sum them from the `stakes` view."),
        Column("occurred_at", TIME, "When the fault happened.", nearly_unique=True),
        Column("first_seen", TIME, "When an audit first found it."),
        Column("resolved_at", TIME, "When an audit found it gone."),
        Column("raised_in", COUNT, "The number of the audit in which it last became new."),
        Column("waiver", TEXT, "The reason given for a waived finding.", privacy=Privacy.FREE_TEXT),
        *JOBS.copied("run_id user account partition submit_time"),
        Column("cause_id", TEXT, "The fault behind it: a bug's id, a diagnosis's, or else the check's.", added_in=2),
        Column("bug_id", TEXT, "The Slurm bug that explains it, as `tresaudit bugs` lists it.", added_in=2),
        Column("doubts", TEXT, "What of the run's charge it doubts: " + ", ".join(DOUBTS) + ".", added_in=2),
        Column("witness", TEXT, "What tells the true value.", privacy=Privacy.CHECK_TEXT, added_in=2),
        Column("witness_count", COUNT, "The count of `tres` that the run held, by that witness.", added_in=2),
        Column("witness_time", TIME, "The run's start or its latest possible end, by that witness.", added_in=2),
    ),
)

CORRECTIONS = Table(
    "corrections",
    "A row corrects one count of a run, or its times. The view `ledger` puts them beside the records.",
    key=("run_id", "tres"),
    by_day=True,
    parent="jobs",
    pruned_by=("submit_time",),
    added_in=2,
    columns=(
        *JOBS.copied("run_id cluster job_id submit_time"),
        Column("tres", TEXT, "A key of `alloc_tres`; null in the row for the times."),
        Column("recorded_count", COUNT, "What Slurm has; 0 if AllocTRES lacks the entry."),
        Column("corrected_count", COUNT, "What the run held; null if that is unknown."),
        Column("start_time", TIME, "When the run really started."),
        Column("end_time", TIME, "When it really ended."),
        Column("elapsed_s", COUNT, "The seconds that it really ran."),
        Column("basis", TEXT, "`proven`, `manual`, `estimated` or `unknown`."),
        Column("reason", TEXT, "The evidence, in a sentence."),
    ),
)

REPAIRS = Table(
    "repairs",
    "A row is a value of a run's record that has changed to what the ledger said. `repair --undo` prints the way back.",
    key=("run_id", "field", "tres", "repaired_at"),
    by_day=True,
    parent="jobs",
    pruned_by=("submit_time",),
    added_in=2,
    columns=(
        *JOBS.copied("run_id cluster job_id submit_time"),
        Column("field", TEXT, "`AllocTRES`, `Start` or `End`."),
        Column("tres", TEXT, "A key of `alloc_tres`; null for a time."),
        Column("old_value", COUNT, "The count, or the time in seconds since 1970; null if the record lacked it."),
        Column("new_value", COUNT, "The same, after the repair."),
        Column("is_copied_by_extern", FLAG, "Whether the extern step had the old count too."),
        Column("basis", TEXT, "That of the correction."),
        Column("repaired_at", TIME, "When an audit first read the new value."),
    ),
)

RELEASES = Table(
    "releases",
    "A row is a period in which a cluster is known to have run one release of Slurm.",
    key=("cluster", "release", "since"),
    added_in=2,
    columns=(
        Column("cluster", TEXT, "In lower case; null if the description names none."),
        Column("release", TEXT, "`24.11.7` from the controller, or `24.11` from slurmdbd."),
        Column("since", TIME, "When the controller started or registered."),
        Column("until", TIME, "When it was last seen."),
    ),
)

AUDITS = Table(
    "audits",
    "A row is one audit that finished. One that fails leaves the store as it was.",
    key=("audit",),
    columns=(
        Column("audit", COUNT, "The audit's number in this store, from 1."),
        Column("started_at", TIME, "When the audit began."),
        Column("finished_at", TIME, "When the audit ended."),
        *JOBS.alike("source"),
        Column("clusters", TEXTS, "The clusters that were read."),
        Column("window_start", TIME, "The start of the period that was read."),
        Column("window_end", TIME, "The end of the period that was read."),
        Column("jobs", COUNT, "Runs audited."),
        Column("steps", COUNT, "Steps audited."),
        Column("rows_rejected", COUNT, "Rows that could not be read."),
        Column("findings", COUNT, "Findings on the records audited."),
        Column("new_findings", COUNT, "Those of them that were new."),
        Column("tresaudit_version", TEXT, "The release that ran the audit."),
        Column("slurm_version", TEXT, "Slurm's release, where the source tells it."),
        Column(
            "outcome",
            TEXT,
            "The gravest unwaived finding, `error` or `warning`; else `clean`, or `empty` without jobs.",
        ),
    ),
)

STORED = {
    table.name: table
    for table in (JOBS, STEPS, FINDINGS, CORRECTIONS, REPAIRS, AUDITS, RELEASES, ACCOUNTS, QOS_FACTORS, EVENTS, *CLOSED)
}
"""A parent stands before its children, and a commit writes them in this order."""
