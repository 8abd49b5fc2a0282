"""Writes docs/bugs.md from the catalogue."""

from tests.reference import paragraph, table
from tresaudit.bugs.catalogue import known_bugs
from tresaudit.bugs.wording import SPOILS, facts_of
from tresaudit.slurm.releases import MAJORS, NEWEST_STUDIED, Release

EXAMPLES = """```sh
tresaudit bugs --slurm-version 24.11.7                     # What a release has
tresaudit bugs --scontrol cluster.txt                      # Which of them this cluster is exposed to, and why
tresaudit bugs --store DIR                                 # And how many jobs each has hit
tresaudit bugs --slurm-version 23.02 --upgrade-to 25.11.7  # What an upgrade fixes and brings
```
"""
COLUMNS = {
    "`affected`": "`yes`, `maybe` or `no` for the release. It is `maybe` where the bug's start or end is unknown, or "
    "where only some patch releases of a major release have it",
    "`exposed`, `exposed_reason`": "Whether the nodes and settings allow the bug, by `--scontrol`, the store's latest "
    "description, or with a live source the controller's. What users submit is not considered",
    "`jobs_hit`": "The selected jobs with a finding that names the bug and is not resolved. Null without records, and "
    "for a bug that leaves no signature. An export that lacks steps or columns hides some, with a warning",
    "`upgrade`": "`fixes`, `may fix`, `brings`, `may bring` or `keeps`",
}


def cell(bug, major):
    """Which patch releases of a major release have the bug."""
    release = Release.parse(major)
    if (answer := bug.affects(release)) != "maybe":
        return {"yes": "all", "no": ""}[answer]
    first, *fixes = map(Release.parse, (bug.facts.first_affected, *bug.facts.fixed))
    last = next((fix.patch - 1 for fix in fixes if fix.major == release.major), None)
    if first.major == release.major and first.patch:
        return f"{first.patch} on" if last is None else "-".join(map(str, sorted({first.patch, last})))
    return "?" if last is None else "-".join(map(str, sorted({0, last})))


def bugs_page():
    yield "# Slurm's accounting bugs\n"
    yield paragraph(
        f"These come from captures of Slurm {MAJORS[0]} to {NEWEST_STUDIED} and from its source and change logs. "
        "Records written under a bug stay wrong after an upgrade. For measurements of use, the compute node's release "
        "is the one that counts. Each bug is one file in `queries/bugs/`."
    )
    yield EXAMPLES
    yield paragraph("As JSON or CSV, a row of `bugs` has a bug's facts and these columns:")
    yield table(("Column", "Meaning"), COLUMNS.items())
    yield "## By release\n"
    yield paragraph(
        "A cell has the patch releases that are affected: `0-4` under 23.11 is 23.11.0 to 23.11.4, and `?` is unknown. "
        "Bugs in bold were reproduced; the others were only read of."
    )
    for spoils, title in SPOILS.items():
        bugs = [bug for bug in known_bugs().values() if bug.facts.spoils == spoils]
        yield f"### {title}\n"
        yield table(("Bug", *MAJORS), [(link(bug), *(cell(bug, major) for major in MAJORS)) for bug in bugs])
    yield "## Each bug\n"
    for bug in known_bugs().values():
        yield f"### {bug.id}\n"
        yield paragraph(bug.facts.symptom)
        yield "".join(paragraph(f"- **{label}:** {text}") for label, text in facts_of(bug).items())


def link(bug):
    return f"**[{bug.id}](#{bug.id})**" if bug.facts.reproduced else f"[{bug.id}](#{bug.id})"
