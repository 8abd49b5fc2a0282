"""The [[policy]] tables, worked out once for each distinct partition, constraint and command line."""

from collections.abc import Sequence
from functools import cache

import pyarrow as pa

from tresaudit.checks.command_lines import number_command_lines, parsed_command_lines
from tresaudit.checks.policy_terms import OPTIONS, Rules, Terms, on_cluster, refusals, rules_for, terms_for
from tresaudit.errors import TresauditError
from tresaudit.site.periods import SnapshotPeriod
from tresaudit.site.policy import Policy, plugin_options
from tresaudit.workspace import Database, Supply

LINES = Supply({"policy_lines": "A judged job or step, with the number of its command line."}, ("policy_submit_lines",))
TERMS = Supply(
    {
        "policy_terms": "What the policy allows the jobs of one case.",
        "policy_limits": "The most of one GRES that the jobs of one case may hold on a node.",
        "policy_refusals": "A rule that the command line of a case breaks.",
        "policy_faults": "A case to which the policy cannot be applied, and why.",
    },
    reads=("policy_cases",),
)
_KEYS = {"case_id": "int32"}
_TYPES = {"judged_as": "string", "cpus_per_gpu": "float64"}
_TYPES |= dict.fromkeys(("is_exclusive", "needs_gpu", "may_ask_all_memory", "has_cpu_rule", "has_memory_rule"), "bool")
_TERMS = pa.schema(_KEYS | {name: _TYPES.get(name, "int64") for name in Terms._fields})
_LIMIT = pa.schema(_KEYS | {"tres": "string", "most": "int64"})
_REFUSAL = pa.schema(_KEYS | {"judged_as": "string", "rule": "string", "reason": "string"})
_FAULT = pa.schema(_KEYS | {"reason": "string"})


def create_lines(db: Database, policies: Sequence[Policy]) -> None:
    named = plugin_options(policies)
    number_command_lines(db, "policy_lines", "from policy_submit_lines", (*OPTIONS, *named), named)


def create_terms(db: Database, policies: Sequence[Policy], periods: Sequence[SnapshotPeriod]) -> None:
    lines = parsed_command_lines(db, "policy_lines", plugin_options(policies))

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
