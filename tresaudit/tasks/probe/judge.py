"""Holds what the trials saw against the request model. The accounting is compared in SQL, by the counts given here."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tresaudit.checks.evidence.probe import Count, Verdict
from tresaudit.site.inventory import Inventory
from tresaudit.site.scontrol import read_saved
from tresaudit.slurm.gres import GPU, SHARED, parse_per_tres
from tresaudit.slurm.request import scontrol_fields
from tresaudit.slurm.scontrol_jobs import PER_TRES_FIELDS
from tresaudit.tasks.probe.submit import Outcome
from tresaudit.tasks.probe.target import Target


def has_run(outcome: Outcome) -> bool:
    return outcome.trial.is_job and not outcome.is_late and outcome.state in ("COMPLETED", None) and _has_saved(outcome)


def expected_counts(target: Target, outcome: Outcome) -> Iterator[Count]:
    trial, tracked = outcome.trial, target.inventory.tracked_tres or frozenset()
    yield Count(outcome.job_name, None, "sacct", "records", 2 if trial.shrinks else trial.components)
    if trial.shrinks:
        return  # Its two records have different counts. The ordinary checks hold them against each other.
    expected = trial.expected(target)
    step = {**expected.step, "tasks": expected.tasks} if trial.has_step else {}
    for name, side, counts in (
        (None, "ReqTRES", expected.requested),
        (None, "AllocTRES", {**expected.job, "node": expected.nodes}),
        ("batch", "AllocTRES", expected.batch if trial.components == 1 else {}),
        ("0", "AllocTRES", step),
    ):
        for tres, count in counts.items():
            if count and (":" not in tres or tres in tracked):
                yield Count(outcome.job_name, name, side, tres, count)


def untracked(target: Target) -> Iterator[Verdict]:
    """A site may choose not to track types, but it must track the total."""
    for tres in GPU, *SHARED:
        if target.holding(tres) and tres not in (target.inventory.tracked_tres or ()):
            message = f"the nodes have {tres}, but `scontrol show config` does not list it in AccountingStorageTRES"
            yield Verdict(None, "tracking", "error", None, "tracked", "not tracked", message, tres)


def verdicts(target: Target, outcome: Outcome) -> Iterator[Verdict]:
    trial = outcome.trial
    # A filter may refuse or rewrite a request on purpose.
    refusal_severity = "warning" if target.inventory.has_filters else "error"

    def verdict(severity: str, cause: str, expected: str, actual: str, detail: str, rule: str = "") -> Verdict:
        name = f"{trial.name}: {rule}" if rule else trial.name
        return Verdict(outcome.job_name, name, severity, cause, expected, actual, f"{trial.name}: {detail}")

    if trial.skipped:
        yield verdict("info", f"The probe skipped trials, because {trial.skipped}", "a run", "skipped", trial.skipped)
    elif outcome.is_late:
        detail = f"was {outcome.state} ({outcome.reason}) and is cancelled" if outcome.state else "was not submitted"
        yield verdict("error", "The probe's --deadline passed", "COMPLETED", outcome.state or "not submitted", detail)
    elif trial.must_be_refused:
        if not outcome.was_refused:
            cause = "Slurm accepts options that exclude each other"
            yield verdict(refusal_severity, cause, "refused", "accepted", f"`{' '.join(trial.command)}` was accepted")
    elif outcome.was_refused:
        yield verdict(refusal_severity, "Slurm refuses a valid request", "accepted", "refused", outcome.said)
    elif not has_run(outcome):
        cause = "A probe job failed, or could not run scontrol and write to --workdir"
        yield verdict("error", cause, "COMPLETED", outcome.state or "unknown", outcome.said)
    else:
        for field, wanted, shown in _field_differences(target, outcome):
            cause = "scontrol does not show the request as it was made"
            yield verdict(refusal_severity, cause, wanted, shown, f"{field} is {shown}, not {wanted}", field)
        if each := trial.request(target).ntasks_per_gpu:
            seen = [path.read_text() for path in outcome.files.parent.glob(f"{outcome.files.name}.task[0-9]*")]
            if found := misplaced_tasks(seen, trial.expected(target).tasks, each, target.inventory):
                cause, wanted = "Tasks are not bound to their GPUs", f"{each} tasks on each GPU"
                yield verdict("error", cause, wanted, found, f"expected {wanted}, but found {found}", "tasks")


def misplaced_tasks(seen: Sequence[str], tasks: int | None, each: int, inventory: Inventory) -> str | None:
    """`seen` has each task's node and CUDA_VISIBLE_DEVICES. Under ConstrainDevices each task's one GPU is its 0."""
    places = Counter(tuple(line.strip().partition(" ")[::2]) for line in seen)
    # scontrol shows cgroup.conf only on some hosts.
    may_constrain = "CGROUP" in "".join(inventory.flags("TaskPlugin")) and inventory.flags("ConstrainDevices") != {"NO"}
    is_bound = all(count == each and device and "," not in device for (_, device), count in places.items())
    is_constrained = may_constrain and all(device == "0" and count % each == 0 for (_, device), count in places.items())
    if seen and len(seen) == (tasks or len(seen)) and (is_bound or is_constrained):
        return None
    found = (f"{count} on {node} with GPU {device or 'unset'}" for (node, device), count in sorted(places.items()))
    return "; ".join(found) or "no task"


def _has_saved(outcome: Outcome) -> bool:
    saved = outcome.file("scontrol")
    return saved.exists() and "JobId=" in saved.read_text(errors="replace")


def _field_differences(target: Target, outcome: Outcome) -> Iterator[tuple[str, str, str]]:
    shown = read_saved([outcome.file("scontrol")]).jobs[0].fields
    request = outcome.trial.request(target)
    for field, wanted in scontrol_fields(request, target.version).items():
        found = shown.get(field, "")
        if field in PER_TRES_FIELDS:
            agrees = parse_per_tres(found) == parse_per_tres(wanted)
        else:
            # Releases differ in the bindings that they add by themselves.
            is_implied = field == "TresBind" and "gpu-bind" not in request.options
            agrees = is_implied or wanted.removeprefix("gres/") in found
        if not agrees:
            yield field, wanted, found or "absent"
