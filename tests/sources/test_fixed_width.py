"""sacct's default output."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.reading import records_in, records_of
from tests.support import NEWEST, read_text
from tresaudit.errors import TresauditError

WIDTHS = {"JobID": 12, "JobName": 10, "State": 10, "Elapsed": 10, "NodeList": 10, "AllocTRES": 20}


def printed(rows, widths=WIDTHS):
    """As sacct prints: padded and cut in bytes, except for a duration."""

    def cell(name, value, width):
        value = value.encode()
        if len(value) > width and name != "Elapsed":
            value = value[: width - 1] + b"+"
        return (value.ljust(width) if name == "JobID" else value.rjust(width)) + b" "

    lines = [[name[:width] for name, width in widths.items()], ["-" * width for width in widths.values()], *rows]
    return b"".join(b"".join(map(cell, widths, line, widths.values())) + b"\n" for line in lines)


def test_the_default_output_has_the_records_of_the_parsable_one():
    fixed, listing = records_in(re.sub(r"(?m)^\S{11}\+ .*\n", "", read_text(NEWEST / "sacct-default.txt")))  # Cut ids.
    whole = {(x["job_id"], x["step"]): x for x in records_of(NEWEST / "sacct-raw.txt.zst")[0]}
    assert len(fixed) > 500
    for record in fixed:
        for column in "job_name", "partition", "account":
            assert record[column] in (None, whole[record["job_id"], record["step"]][column])
    assert (listing.problems, all(record["state"] for record in fixed)) == ([], True)


def test_the_given_name_completes_only_a_cut_cluster_that_it_fits():
    text = printed([["1", "supercluster1"], ["2", "othercluster"]], {"JobID": 12, "Cluster": 10})
    assert [record["cluster"] for record in records_in(text, cluster_name="supercluster1")[0]] == [
        "supercluster1",
        None,
    ]


NAMES = st.text("ab é☃|+-\n", max_size=12).map(lambda name: f"x{name}y")
STATES = st.sampled_from(["COMPLETED", "CANCELLED by 1001", "OUT_OF_MEMORY"])


@given(st.lists(st.tuples(NAMES, STATES, st.sampled_from([0, 1, 100])), min_size=1, max_size=4))
def test_a_value_is_whole_or_null_and_no_row_is_lost(jobs):
    rows = [
        [str(job), name, state, f"{days}-00:00:01", "None assigned", f"cpu={job}"]
        for job, (name, state, days) in enumerate(jobs, 1)
    ]
    records, listing = records_in(printed(rows))
    assert listing.problems == []
    assert [(x["job_name"], x["state"], x["elapsed_s"], x["alloc_tres_text"]) for x in records] == [
        (name if len(name.encode()) <= 10 else None, state.split()[0], days * 86400 + 1, f"cpu={job}")
        for job, (name, state, days) in enumerate(jobs, 1)
    ]
    assert bool(listing.doubts) == any(len(name.encode()) > 10 for name, *_ in jobs)


ROW = ["7", "a", "FAILED", "00:00:01", "n1", "cpu=2"]
CLEAN = printed([ROW, ["7.batch", *ROW[1:]]]).decode()
NARROW = {**WIDTHS, "JobName": 7, "AllocTRES": 9}
AS_SAVED = {
    "trimmed lines": CLEAN.replace(" \n", "\n"),
    "CRLF and a BOM": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "a title and prompts": f"March\n$ sacct -j 7\n{CLEAN}\n$ ",
    "indented": "".join(f"    {line}\n" for line in CLEAN.splitlines()),
    "a Markdown fence": f"```\n{CLEAN}```\n",
    "cat of other widths": printed([ROW]) + printed([["7.batch", *ROW[1:]]], NARROW),
    "a lower-case header": CLEAN.replace("JobID", "jobid"),
}


@pytest.mark.parametrize("how", AS_SAVED)
def test_a_file_as_people_pass_it_around_reads_as_the_clean_one(how):
    records, listing = records_in(AS_SAVED[how])
    assert [x | {"line": 0} for x in records] == [x | {"line": 0} for x in records_in(CLEAN)[0]]
    assert (len(records), listing.problems, listing.notes) == (2, [], [])


def test_a_line_out_of_step_is_rejected_with_its_number():
    records, listing = records_in(CLEAN + "8 a FAILED 00:00:01 n1 cpu=2,gres/gpu=4\n" + CLEAN.splitlines()[2] + "\n")
    assert ([x["line"] for x in records], [x.line for x in listing.problems]) == ([3, 4, 6], [5])


@pytest.mark.parametrize(
    ("column", "value"), [(0, "1234567.batch"), (0, "1234567_12345"), (5, "cpu=2,gres/gpu=16,node=4")]
)
def test_a_cut_id_or_tres_is_refused_with_the_command_to_run(column, value):
    with pytest.raises(TresauditError, match=r"line 3: fixed-width .* sacct -a -D --parsable2"):
        records_in(printed([[*ROW[:column], value, *ROW[column + 1 :]]]))
