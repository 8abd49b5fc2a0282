"""The order of a probe: submit, wait, read the accounting, audit."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from tresaudit.audit import Audit, auditing
from tresaudit.checks.evidence.probe import ProbeListing
from tresaudit.common.text import counted
from tresaudit.errors import TresauditError
from tresaudit.loading.listings import read_sacct
from tresaudit.loading.request import Request
from tresaudit.store import writing
from tresaudit.tasks.probe import judge
from tresaudit.tasks.probe.plan import Trial
from tresaudit.tasks.probe.submit import run_trials
from tresaudit.tasks.probe.target import Target

_ACCOUNTING_WAIT_S = 120.0
_LOOK_BACK = timedelta(minutes=10)


@contextmanager
def probing(
    request: Request, target: Target, trials: list[Trial], deadline_s: float, workdir: Path | None, store: Path | None
) -> Iterator[Audit]:
    if store:
        with writing(store):  # A store that cannot be written is refused before any job is submitted.
            pass
    with _folder(workdir) as folder:
        outcomes = run_trials(trials, folder, deadline_s, request.timeout_s)
        verdicts = [*judge.untracked(target), *(each for o in outcomes for each in judge.verdicts(target, o))]
        if not (ran := [outcome for outcome in outcomes if judge.has_run(outcome)]):
            first = next(each for each in verdicts if each.job_name and each.severity != "info")
            raise TresauditError(f"no job ran to its end. {first.cause}: {first.message}; see `tresaudit probe --help`")
        (folder / "cluster.scontrol").write_text(target.description)
        ids = [outcome.job_id for outcome in outcomes if outcome.job_id and outcome.trial.is_job]
        inputs = replace(
            request.inputs,
            sacct=True,
            jobs=",".join(ids),
            clusters=target.inventory.cluster,
            # Ids come round again.
            starttime=(request.clock - _LOOK_BACK).astimezone(request.zone).strftime("%Y-%m-%dT%H:%M:%S"),
            wait=_ACCOUNTING_WAIT_S,
            scontrol=[folder / "cluster.scontrol", *(outcome.file("scontrol") for outcome in ran)],
            hostfile=None,
            include=(),
            exclude=(),
        )
        request = Request.of(inputs)
        read = read_sacct(request, request.selection(request.now))
        counts = [count for outcome in ran for count in judge.expected_counts(target, outcome)]
        # PrivateData hides none of the user's own jobs.
        listing = ProbeListing(**vars(replace(read, hidden=None)), counts=counts, verdicts=verdicts)
        refusals = sum(outcome.trial.must_be_refused and outcome.was_refused for outcome in outcomes)
        skipped = sum(bool(trial.skipped) for trial in trials)
        listing.notes.append(
            f"The probe ran {counted(len(ran), 'job')} in partition {target.partition}, saw {refusals} invalid requests"
            f" refused and skipped {counted(skipped, 'trial')}."
        )
        with auditing(request, store, [listing]) as audit:
            yield audit


@contextmanager
def _folder(workdir: Path | None) -> Iterator[Path]:
    """The jobs write here, so it cannot be this host's own /tmp."""
    if workdir:
        workdir.mkdir(parents=True, exist_ok=True)
        yield Path(tempfile.mkdtemp(prefix="tresaudit-probe-", dir=workdir)).resolve()
        return
    with tempfile.TemporaryDirectory(prefix="tresaudit-probe-", dir=".", ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()
