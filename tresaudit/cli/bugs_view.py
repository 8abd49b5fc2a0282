"""Known bugs, within a terminal's width."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tresaudit.bugs.catalogue import Bug, known_bugs
from tresaudit.bugs.wording import SPOILS, facts_of
from tresaudit.cli.output import Row
from tresaudit.cli.prose import say
from tresaudit.common.text import counted
from tresaudit.tasks.bugs import Survey

_UPGRADES = ("fixes", "may fix", "brings", "may bring", "keeps")
_HAS = {"yes": "has it", "maybe": "may have it", "no": "does not have it"}
_EXPOSED = {"yes": "Exposed", "maybe": "Perhaps exposed", "no": "Not exposed"}


def print_survey(survey: Survey) -> None:
    rows = list(survey.rows())
    say(_headline(survey, rows))
    sections = _by_upgrade(rows) if survey.upgrade_to else _by_concern(rows)
    for title, listed, in_full in sections:
        if not listed:
            continue
        say()
        say(label=f"{title} ({len(listed)})", style="bold underline")
        if in_full:
            for row in listed:
                _print_entry(row, survey)
        else:
            say(", ".join(row["bug_id"] for row in listed), 2)
    say()
    if survey.records:
        say(f"Hits are counted among {counted(survey.records.jobs, 'job')}, for the bugs that leave a signature.")
    say("`tresaudit bugs ID` tells more of one; --format json or csv, of all.")


def print_bug(bug: Bug, surveys: Sequence[Survey]) -> None:
    say(bug.facts.symptom, label=f"{bug.id}: ", style="bold")
    for label, text in facts_of(bug).items():
        say(text, 2, f"{label}: ", "bold")
    for survey in surveys:
        (row,) = survey.rows(bug.id)
        releases = filter(None, (survey.release, survey.upgrade_to))
        if lines := [*(f"Slurm {each} {_HAS[bug.affects(each)]}." for each in releases), *_on_this_cluster(row)]:
            say()
            say(" ".join(lines), label=f"{survey.cluster}: " if survey.cluster else "", style="bold")


def _headline(survey: Survey, rows: Sequence[Row]) -> str:
    of_cluster = f" of {survey.cluster}" if survey.cluster else ""
    if not survey.release:
        return f"The release{of_cluster} is not known, so these are the bugs of every release. Give --slurm-version."
    if survey.upgrade_to:
        return f"An upgrade{of_cluster} from Slurm {survey.release} to {survey.upgrade_to}:"
    has, may_have = (sum(row["affected"] == answer for row in rows) for answer in ("yes", "maybe"))
    subject = f"{survey.cluster}: " if survey.cluster else ""
    more = f", and may have {may_have} more" if may_have else ""
    return f"{subject}Slurm {survey.release} has {counted(has, 'known accounting bug')}{more}."


def _by_upgrade(rows: Sequence[Row]) -> Iterator[tuple[str, list[Row], bool]]:
    """A section's title, its rows, and whether they are printed in full or only named."""
    for change in _UPGRADES:
        listed = [row for row in rows if row["upgrade"] == change and not _is_harmless(row)]
        yield change.capitalize(), listed, change != "keeps"
    yield "Hit jobs under an earlier release", [row for row in rows if not row["upgrade"]], True
    yield _EXPOSED["no"], [row for row in rows if row["upgrade"] and _is_harmless(row)], False


def _by_concern(rows: Sequence[Row]) -> Iterator[tuple[str, list[Row], bool]]:
    for spoils, listed in groupby((row for row in rows if not _is_harmless(row)), lambda row: row["spoils"]):
        yield SPOILS[spoils], list(listed), True
    yield _EXPOSED["no"], [row for row in rows if _is_harmless(row)], False


def _is_harmless(row: Row) -> bool:
    return row["exposed"] == "no" and not row["jobs_hit"]


def _print_entry(row: Row, survey: Survey) -> None:
    doubt = {"maybe": "perhaps", "no": "in another release"}.get(row["affected"]) if not survey.upgrade_to else None
    marks = ", ".join(filter(None, [doubt, "reproduced" if row["reproduced"] else None]))
    say(f"{f' ({marks})' if marks else ''}. {known_bugs()[row['bug_id']].releases}.", 2, row["bug_id"], "bold")
    say(row["symptom"], 4)
    if lines := list(_on_this_cluster(row)):
        say(" ".join(lines), 4)


def _on_this_cluster(row: Row) -> Iterator[str]:
    if row["exposed"]:
        yield f"{_EXPOSED[row['exposed']]}: {row['exposed_reason']}."
    if row["jobs_hit"] is not None:
        yield f"It has hit {counted(row['jobs_hit'], 'job')}."
