"""sacct --json gives the records that its text does."""

import io
import json
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.reading import records_in, records_of
from tests.support import DATA, NEWEST, alarms, audited, read_text
from tresaudit.errors import TresauditError
from tresaudit.slurm.tres import parse_tres
from tresaudit.sources.listing import Listing
from tresaudit.sources.sacct_json import reader
from tresaudit.sources.text import TextOptions

# Each has another shape.
CAPTURES = [DATA / f"{release}-healthy" for release in ("22.05", "23.02", "23.11", "26.05")]
EQUAL = "job_id job_id_raw step cluster account state start_time end_time nodes node_list tasks"
EQUAL_ON_JOBS = "user partition qos submit_time eligible_time time_limit_s"
WHOLE = json.loads(read_text(NEWEST / "sacct.json.zst"))
JOB = next(job for job in WHOLE["jobs"] if job["name"] == "suspend-resume")
SMALL = json.dumps(WHOLE | {"jobs": [JOB | {"steps": JOB["steps"][:1]}]}, indent=2)


def by_run(records):
    keyed, run = {}, None
    for record in records:
        run = (record["job_id_raw"], record["submit_time"]) if record["step"] is None else run
        keyed[run, record["step"]] = record
    return keyed


@pytest.mark.parametrize("capture", CAPTURES, ids=lambda capture: capture.name)
def test_the_records_and_the_alarms_are_those_of_the_text(capture):
    records, listing = records_of(capture / "sacct.json.zst")
    got, wanted = by_run(records), by_run(records_of(capture / "sacct-text.psv")[0])
    assert (got.keys(), listing.problems, listing.slurm_version[:5]) == (wanted.keys(), [], capture.name[:5])
    for key, text in wanted.items():
        columns = EQUAL.split() + EQUAL_ON_JOBS.split() * (text["step"] is None)
        columns += ["elapsed_s", "suspended_s"] * bool(text["end_time"])
        columns += [name for name in ("exit_code", "comment", "job_name") if got[key][name] and text[name]]
        assert {name: got[key][name] for name in columns} == {name: text[name] for name in columns}
        for name in "req_tres_text", "alloc_tres_text":
            assert parse_tres(got[key][name] or "") == parse_tres(text[name] or "")
    of_json, of_text = (
        {(f["check_id"], f["job_id"], f["step"]) for f in alarms(audited(capture / name)["findings"])}
        for name in ("sacct.json.zst", "sacct-text.psv")
    )
    assert of_json == of_text != set()


def test_jobs_come_before_the_end_is_read(monkeypatch):
    monkeypatch.setattr(reader, "ROWS_IN_A_BATCH", 10)
    text = json.dumps(WHOLE)
    stream = io.StringIO(text)
    next(reader.read_json(stream, Listing("file", "test"), TextOptions(ZoneInfo("UTC"))))
    assert stream.tell() < len(text) / 10


AS_SAVED = {
    "one line": json.dumps(json.loads(SMALL)),
    "CRLF and a BOM": "\ufeff" + SMALL.replace("\n", "\r\n"),
    "a prompt and a message": "$ sacct --json\nsacct: warning: slow\n\n" + SMALL,
    "a title": "# March\n\n" + SMALL,
    "cat": json.dumps(WHOLE | {"jobs": []}) + "\n" + SMALL,
}


@pytest.mark.parametrize("how", AS_SAVED)
def test_a_file_as_people_pass_it_around_reads_as_the_clean_one(how):
    records, listing = records_in(AS_SAVED[how])
    assert (records, len(records), listing.notes) == (records_in(SMALL)[0], 2, [])


def test_bytes_that_are_not_utf8_cost_only_themselves():
    records, _ = records_in(SMALL.encode().replace(b'"suspend-resume"', b'"caf\xe9"'))
    assert records[0]["job_name"] == "caf\ufffd"


def test_a_throttled_array_and_a_default_wckey():
    array = {"job_id": 7, "task": "0x3A", "limits": {"max": {"running": {"tasks": 2}}}}
    job = JOB | {"array": array, "steps": [], "wckey": {"wckey": "key", "flags": ["ASSIGNED_DEFAULT"]}}
    (record,), _ = records_in(json.dumps({"jobs": [job]}))
    assert (record["job_id"], record["wckey"]) == ("7_[1,3-5%2]", "*key")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (read_text(DATA / "21.08-healthy/sacct.json.zst"), "21.08.8, .* Eligible as its Start.*--parsable2"),
        (json.dumps(WHOLE["jobs"][:1]), 'without a list of "jobs"'),
        ('{"jobs": [{"job_id": 1, "job_state": ["RUNNING"]}]}', "not a job as sacct --json prints it"),
        ('{"jobs": [], "errors": [{"description": "slurmdbd is away"}]}', "sacct failed .*slurmdbd is away"),
    ],
    ids=["21.08", "a bare list", "squeue", "a failure"],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, cause):
    with pytest.raises(TresauditError, match=cause):
        records_in(content)


@given(st.integers(0, len(SMALL) - 1))
def test_a_cut_file_is_refused(size):
    with pytest.raises(TresauditError):
        records_in(SMALL[:size])


def paths_in(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [path, *(found for key, item in items for found in paths_in(item, (*path, key)))]


PATHS = [path for path in paths_in(json.loads(SMALL)["jobs"][0])[1:] if not {"statistics", "consumed"} & set(path)]
ODD = st.sampled_from([None, -1, 0, 2**32 - 2, 2**64, 1.5, True, "", "a|\n", "0x", [], {}, ["x"], {"set": True}])


@given(st.sampled_from(PATHS), ODD)
def test_a_damaged_job_is_read_or_told_and_costs_no_other(path, value):
    whole = json.loads(SMALL)
    whole["jobs"].append(JOB | {"job_id": 999, "steps": []})
    parent = whole["jobs"][0]
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    records, listing = records_in(json.dumps(whole))
    assert records[-1]["job_id"] == "999"
    assert len(records) == 3 or listing.problems or path == ("steps",)
