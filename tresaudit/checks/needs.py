"""What a check can need. One that lacks it is skipped with the reason, and resolves nothing."""

from enum import Enum, auto

import msgspec


class Given(Enum):
    """What an audit may have besides the records. It is known before any relation is built."""

    NODES = auto()
    PARTITIONS = auto()
    CONFIG = auto()
    DESCRIPTION_ASKED_FOR = auto()
    SHOWN_JOBS = auto()
    LIVE_CONTROLLER = auto()
    WHOLE_PERIOD = auto()
    EXPECTATIONS = auto()
    POLICY = auto()
    WAIVERS = auto()
    PROBE = auto()


class Need(msgspec.Struct, frozen=True):
    lacking: str
    """Why the check is skipped, and what would enable it."""
    given: Given | None = None
    of_run: str | None = None
    """A condition on a row of `job_rows`. The check covers the runs that meet it."""
    fact: str | None = None
    """A condition on the audit as a whole."""
    superseded: str | None = None
    """A condition on a run that the check no longer covers, because its evidence has proved not to hold for it."""


def _field(name: str, column: str) -> Need:
    return Need(f"no job has {name}; add it to sacct's --format", of_run=f"{column} is not null")


def _of_steps(fields: str, condition: str) -> Need:
    lacking = f"no step has {fields}; list the steps, with that in sacct's --format"
    return Need(lacking, of_run=f"run in (select run from step_rows where {condition})")


NEEDS = {
    "AllocTRES": _field("AllocTRES", "alloc_set"),
    "ReqTRES": _field("ReqTRES", "req_set"),
    "NodeList": _field("NodeList", "node_list"),
    "State": _field("State", "state"),
    "Submit": _field("Submit", "submit_time"),
    "Eligible": _field("Eligible", "eligible_time"),
    "Start": _field("Start", "start_time"),
    "End": _field("End", "end_time"),
    "Timelimit": Need(
        "no job has a time limit; if they do, add Timelimit to --format", of_run="time_limit_s is not null"
    ),
    "Partition": _field("Partition", '"partition"'),
    "SubmitLine": _field("SubmitLine", "submit_line"),
    "steps": Need("no steps were read; run sacct without -X", of_run="steps_listed"),
    "Suspended": _field("Suspended", "suspended_s"),
    "usage": _of_steps(
        "TotalCPU, MaxRSS, TRESUsageInTot or ConsumedEnergyRaw",
        "greatest(cpu_time_s, sampled_cpu_time_s, max_rss_mib, total_rss_mib, total_gpu_util, energy_j) > 0",
    ),
    "CPU time and samples": _of_steps(
        "both TotalCPU and TRESUsageInTot", "cpu_time_s is not null and sampled_cpu_time_s is not null"
    ),
    "usage totals and maxima": _of_steps(
        "TRESUsageInTot beside MaxRSS or TRESUsageInMax",
        "max_rss_mib + total_rss_mib is not null or max_gpu_util + total_gpu_util is not null",
    ),
    "tables": Need("sacct repairs or hides these rows; read the tables with --db", of_run="source = 'db'"),
    "whole period": Need(
        "a file or a filtered read need not hold every job; use --sacct or --db",
        Given.WHOLE_PERIOD,
        fact="exists (from audited_periods)",
    ),
    "description": Need("the cluster is not described; give --scontrol, or use --sacct", Given.DESCRIPTION_ASKED_FOR),
    "nodes": Need(
        "no job's nodes are described; give --hostfile, or --scontrol the output of `scontrol show node`",
        Given.NODES,
        "run in (select run from placed_runs)",
    ),
    "scontrol nodes": Need(
        "no job's nodes are described in full; give --scontrol the output of `scontrol show node`",
        Given.NODES,
        "run in (select run from placed_runs where is_detailed)",
    ),
    "tracked TRES": Need(
        "AccountingStorageTRES is not known; give --scontrol the output of `scontrol show config`",
        Given.CONFIG,
        "run in (select run from described_runs where snapshot in (select snapshot from tracked_tres))",
    ),
    "billing weights": Need(
        "no billed job's partition is described; give --scontrol the output of `scontrol show partition`",
        Given.PARTITIONS,
        "run in (select run from weighted_runs)",
        superseded="""run in (select run from described_runs join snapshot_rows using (snapshot)
            where is_of_a_change or outlasts_weights)""",
    ),
    "ReqTRES or weights": Need(
        "no job has ReqTRES; add it to sacct's --format, or give --scontrol the output of `scontrol show partition`",
        of_run="req_set is not null or run in (select run from weighted_runs)",
    ),
    "nodes and config": Need(
        "give --scontrol the output of `scontrol show node` and `scontrol show config`",
        Given.CONFIG,
        fact="exists (from compared_clusters)",
    ),
    "shown jobs": Need(
        "scontrol shows none of these jobs; give `scontrol -dd show job` to --scontrol, or use --sacct as they run",
        Given.SHOWN_JOBS,
        "run in (select run from shown_runs union select run from shown_steps)",
    ),
    "live controller": Need(
        "needs --sacct or --db without --as-of or --scontrol, where scontrol shows every user's jobs "
        "and the sdiag beside it shows no backlog for slurmdbd",
        Given.LIVE_CONTROLLER,
        "cluster in (select cluster from confirmed_clusters)",
    ),
    "expectations": Need("no counts are expected; give --expect", Given.EXPECTATIONS),
    "policy": Need("the config has no [[policy]]", Given.POLICY),
    "partitions": Need(
        "no finished job is on a described cluster; give --scontrol the output of `scontrol show node` and `partition`",
        Given.PARTITIONS,
        "run in (select run from policy_subjects)",
    ),
    "rules": Need(
        "no finished job is on a described partition that has rules",
        Given.POLICY,
        "run in (select run from policy_subjects join policy_terms using (case_id))",
    ),
    "waivers": Need("the config has no waivers", Given.WAIVERS),
    "probe": Need("only `tresaudit probe --submit` runs it", Given.PROBE),
}
