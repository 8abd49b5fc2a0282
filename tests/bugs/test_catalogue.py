import re

import pytest

from tests.support import DATA, read_table
from tresaudit.bugs.catalogue import known_bugs
from tresaudit.slurm.releases import MAJORS, Release

BUG_OF_FAULT = {
    "untyped-undercount": "untyped-gres-undercount",
    "resize-double-count": "resize-repeats-start",
    "resize-overwritten": "resize-overwrites-allocation",
    "resize-mixed": "resize-mixes-allocations",
    "billing-missing": "het-job-not-billed",
    "step-type": "step-gets-last-gpu-type",
    "step-total": "step-total-of-one-type",
    "step-memory": "step-memory-doubled",
    "step-suspended": "step-suspended-timestamp",
}


def release_of(capture):
    return re.search(r"SLURM_VERSION += (\S+)", (capture / "scontrol-config.txt").read_text())[1]


@pytest.mark.parametrize(("fault", "bug_id"), BUG_OF_FAULT.items())
def test_a_reproduced_bug_affects_just_the_captures_that_show_it(fault, bug_id):
    bug = known_bugs()[bug_id]
    showing = {row["capture"] for row in read_table(DATA / "slurm-errors.tsv") if row["fault"] == fault}
    if fault == "resize-double-count":
        showing.add("20.11-healthy")  # Listed under its other fault.
    alike = DATA.glob("*-" + min(showing).partition("-")[2])
    answers = {capture.name: bug.affects(release_of(capture)) for capture in alike}
    assert set(bug.facts.reproduced) == showing
    assert answers == {name: "yes" if name in showing else "no" for name in answers}


@pytest.mark.parametrize(
    ("bug_id", "answers"),
    [
        ("untyped-gres-undercount", "22.05 no, 23.02.3 no, 23.02.4 yes, 23.02 maybe, 23.11 yes, 26.05 yes"),
        ("untyped-gres-undercount", "26.05.3 yes, 26.05.4 maybe, 26.11 maybe"),
        ("resize-repeats-start", "20.02.7 maybe, 23.02 yes, 23.11.4 yes, 23.11 maybe, 23.11.10 no, 27.05 no"),
        ("step-cpu-time-lost", "24.11 no, 25.05.6 yes, 25.05.7 no, 25.11.2 yes, 25.11.3 no, 25.11 maybe, 26.05 no"),
        ("short-job-becomes-runaway", "24.05.8 no, 24.11 yes, 25.05.8 yes, 25.11.5 no"),
        ("overlap-step-doubled", "21.08 no, 22.05 yes, 23.02.0 maybe"),
        ("requeue-reuses-resized-record", "22.05.8 yes, 24.05.8 yes, 24.11.7 no, 26.05.3 no"),
        ("step-total-of-one-type", "20.11 yes, 21.08 no"),
    ],
)
def test_which_releases_are_affected(bug_id, answers):
    expected = dict(pair.split() for pair in answers.split(", "))
    assert {release: known_bugs()[bug_id].affects(release) for release in expected} == expected


@pytest.mark.parametrize(
    "text",
    ["21.08.8", "21.08.8-2", "21.08.8+dfsg-1", "21.08.8~bpo", "slurm-wlm 21.08.8", "Slurm 21.8.8 ", "slurm-21.08.8"],
)
def test_spellings_of_a_release(text):
    assert str(Release.parse(text)) == "21.08.8"


@pytest.mark.parametrize("bug", known_bugs().values(), ids=lambda bug: bug.id)
def test_a_bugs_releases_are_real_and_in_order(bug):
    facts = bug.facts
    named = [facts.first_affected, *filter(None, [facts.unsure_from]), *facts.fixed]
    assert all(release.rpartition(".")[0] in MAJORS for release in named)
    assert sorted(set(named), key=Release.parse) == named
    assert bool(facts.fixed) == bool(facts.fixed_by)
    assert all(re.fullmatch("[0-9a-f]{10}", commit) for commit in facts.introduced_by + facts.fixed_by)
