"""A site's rules for what jobs may ask for, what they come to on each partition, and the verdict on a request."""

from tresaudit.site.policy.allowance import Allowance, allowance_for, judged_as
from tresaudit.site.policy.rules import Policy, notes_on_policy, plugin_options, policy_for
from tresaudit.site.policy.verdict import Ruling, Verdict, apply_rules, judge

__all__ = [
    "Allowance",
    "Policy",
    "Ruling",
    "Verdict",
    "allowance_for",
    "apply_rules",
    "judge",
    "judged_as",
    "notes_on_policy",
    "plugin_options",
    "policy_for",
]
