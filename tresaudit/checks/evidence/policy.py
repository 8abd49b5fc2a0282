"""The [[policy]] tables, worked out once for each distinct partition, constraint and command line."""

from functools import cache

import pyarrow as pa

from tresaudit.checks.command_lines import read_command_lines
from tresaudit.checks.needs import Need
from tresaudit.checks.policy_terms import OPTIONS, Rules, Terms, on_cluster, refusals, rules_for, terms_for
from tresaudit.checks.snapshots import snapshot_periods
from tresaudit.errors import TresauditError
from tresaudit.loading.load import Loaded
from tresaudit.site.policy import plugin_options

NEEDS = {
    "policy": Need("(select has_policy from policy_facts)", "the config has no [[policy]]", of_jobs=False),
    "partitions": Need(
        "run in (select run from policy_subjects)",
        "no finished job is on a described cluster; give --scontrol the output of `scontrol show node` and `partition`",
    ),
    "rules": Need(
        "run in (select run from policy_subjects join policy_terms using (case_id))",
        "no finished job is on a described partition that has rules",
    ),
}

_KEYS = {"case_id": "int32"}
_TYPES = {"judged_as": "string", "cpus_per_gpu": "float64"}
_TYPES |= dict.fromkeys(("is_exclusive", "needs_gpu", "may_ask_all_memory"), "bool")
_TERMS = pa.schema(_KEYS | {name: _TYPES.get(name, "int64") for name in Terms._fields})
_LIMIT = pa.schema(_KEYS | {"tres": "string", "most": "int64"})
_REFUSAL = pa.schema(_KEYS | {"judged_as": "string", "rule": "string", "reason": "string"})
_FAULT = pa.schema(_KEYS | {"reason": "string"})


def load(loaded: Loaded) -> None:
    db, policies = loaded.db, loaded.request.config.policy
    periods = snapshot_periods(loaded) if policies else []
    described = [number for number, period in enumerate(periods) if any(each.partitions for each in period.snapshots)]
    db.run("evidence/policy_records", has_policy=bool(policies), periods=described)
    lines = []
    if described:
        named = plugin_options(policies)
        lines = read_command_lines(db, "policy_lines", "from policy_submit_lines", (*OPTIONS, *named), named)
    db.run("evidence/policy_cases")

    @cache
    def rules_of(period: int, partition: str, constraints: str) -> Rules | str | None:
        try:
            return rules_for(
                policies, on_cluster(periods[period].sides, periods[period].cluster), partition, constraints
            )
        except TresauditError as error:
            return str(error)

    terms, limits, refused, faults = [], [], [], []
    for case in db.rows("from policy_cases"):
        number, is_step = case["case_id"], case["is_step"]
        whole = None if case["line"] < 0 else lines[case["line"]]
        line = whole.components[case["component"]] if whole and case["component"] < len(whole.components) else None
        typed = line.options.get("constraint", "") if line and not is_step else ""
        rules = rules_of(case["snapshot"], case["partition"], case["constraints"] or typed)
        if isinstance(rules, str):
            faults.append((number, rules))
        elif rules:
            if line:
                refused += [(number, rules.allowance.partition, *each) for each in refusals(rules, line, is_step)]
            if not is_step:
                terms.append((number, *terms_for(rules, line, whole.doubtful if whole else frozenset())))
                limits += [(number, *limit) for limit in rules.allowance.gres_limits.items()]
    db.create_from_rows("policy_terms", _TERMS, terms)
    db.create_from_rows("policy_limits", _LIMIT, limits)
    db.create_from_rows("policy_refusals", _REFUSAL, refused)
    db.create_from_rows("policy_faults", _FAULT, faults)
