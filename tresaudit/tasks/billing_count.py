"""How a job's billing count follows from its partition's weights."""

from collections.abc import Mapping, Sequence
from typing import Any

from tresaudit.site.snapshots import Snapshot
from tresaudit.tasks.descriptions import described_at

_BASIC = ("cpu", "mem", "node")
_RIVALS = {"sum": (), "MAX_TRES": (*_BASIC, "gres/"), "MAX_TRES_GRES": _BASIC}
"""For each formula, the TRES of which only the largest term counts."""


def billing_in_words(
    job: Mapping[str, Any], held: Mapping[str, int | None], snapshots: Sequence[Snapshot]
) -> str | None:
    """`held` has the corrected counts. None for a job that has held nothing."""
    if not held:
        return None
    period = described_at(snapshots, job["cluster"], job["start_time"] or job["submit_time"])
    inventory = period and period.inventory_without_nodes
    if not inventory or not (partition := inventory.partitions.get(job["partition"])):
        return "the partition's weights are not known; give --scontrol" if held.get("billing") else None
    if not partition.billing_weights:
        return f"the CPUs, {held.get('cpu') or 0}, since the partition has no TRESBillingWeights"
    counts = {tres.lower(): count for tres, count in held.items() if count}
    weights = {tres: weight for tres, weight in partition.billing_weights.items() if tres in counts}
    terms = {tres: (f"{tres} {counts[tres]} x {weight:g}", counts[tres] * weight) for tres, weight in weights.items()}
    worked = {formula: _worked_out(terms, _RIVALS[formula]) for formula in inventory.billing_formulas}
    formula = min(worked, key=lambda each: int(worked[each][1]) != counts.get("billing", 0))
    text, total = worked[formula]
    text += f" = {total:.10g}" + ("" if float(total).is_integer() else ", rounded down")
    if len({int(total) for _, total in worked.values()}) > 1:
        text += f", if PriorityFlags has {'no MAX_TRES' if formula == 'sum' else formula}"
    return text


def _worked_out(terms: Mapping[str, tuple[str, float]], rivals: tuple[str, ...]) -> tuple[str, float]:
    parts = [term for tres, term in terms.items() if not tres.startswith(rivals)]
    if largest := [term for tres, term in terms.items() if tres.startswith(rivals)]:
        parts.insert(0, (f"max({', '.join(text for text, _ in largest)})", max(value for _, value in largest)))
    return " + ".join(text for text, _ in parts) or "nothing that has a weight", sum(value for _, value in parts)
