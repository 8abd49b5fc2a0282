"""Real Slurm is the oracle: in every form of every capture, no row is lost and only the faults are flagged."""

import pytest

from tests.support import (
    CAMPUS,
    EVERY_RELEASE,
    FAULTY,
    HEALTHY,
    NEWEST,
    PAWSEY,
    alarms,
    audited,
    blamed,
    described,
    queried,
    read_table,
    slurm_errors,
    wrongly_charged,
)

FULL = ["wide.psv", "text.psv", "raw.txt.zst", "all.psv.zst"]
SHORT = ["minimal.psv", "parsable.psv", "units-g.psv", "allocations.psv", "no-duplicates.psv", "by-id.psv"]
JOB_FIELDS = (
    "JobID",
    "Partition",
    "State",
    "Submit",
    "Eligible",
    "Start",
    "End",
    "NodeList",
    "ReqTRES",
    "AllocTRES",
    "SubmitLine",
)
JOBS_ONLY = """select job_id, "partition", state, epoch(columns('^(submit|eligible|start|end)_time$'))::bigint,
    node_list, req_tres_text, alloc_tres_text, submit_line from jobs"""
SELECTED_FROM = HEALTHY[1] / "sacct-text.psv"


def name(capture):
    return capture.name


@pytest.mark.parametrize("form", FULL + SHORT)
@pytest.mark.parametrize("capture", HEALTHY, ids=name)
def test_only_slurms_own_errors_are_flagged(capture, form):
    result = audited(capture / f"sacct-{form}")
    flagged, summary = blamed(result["findings"]), result["summary"]
    assert flagged <= slurm_errors(capture)
    assert flagged >= slurm_errors(capture, "" if form in FULL else "undercount")
    rows = len(read_table(capture / f"sacct-{'wide.psv' if form in FULL else form}", "|")) + (form == "minimal.psv")
    assert (summary["jobs"] + summary["steps"], summary["rows_read"], summary["rows_rejected"]) == (rows, rows, 0)


@pytest.mark.parametrize("is_described", [False, True], ids=["alone", "described"])
@pytest.mark.parametrize("capture", EVERY_RELEASE + CAMPUS, ids=name)
def test_every_wrong_charge_is_flagged_and_no_healthy_job(capture, is_described):
    result = audited(capture / "sacct-text.psv", scontrol=described(capture)[1::2] if is_described else [])
    assert wrongly_charged(capture) <= blamed(result["findings"]) <= slurm_errors(capture)
    assert not [f for f in result["findings"] if "gres/gpu is not tracked" in f["cause"]]


@pytest.mark.parametrize("without", [(), ("ReqTRES",)], ids=["whole", "no ReqTRES"])
@pytest.mark.parametrize("capture", [EVERY_RELEASE[0], *EVERY_RELEASE[3::2], CAMPUS[-1]], ids=name)
def test_jobs_without_their_steps(capture, without, write):
    rows = queried(JOBS_ONLY, capture / "sacct-text.psv")
    kept = [index for index, field in enumerate(JOB_FIELDS) if field not in without]
    text = "".join(
        "\x1f".join(str(row[i] or "") for i in kept).replace("\n", " ") + "\n" for row in [JOB_FIELDS, *rows]
    )
    result = audited(write("jobs", text), delimiter="\x1f", scontrol=described(capture)[1::2])
    assert result["summary"]["jobs"] == len(rows)
    assert blamed(result["findings"]) <= slurm_errors(capture)
    # Too little MPS could have been asked for later, which only ReqTRES rules out.
    assert len(slurm_errors(capture, "undercount") - blamed(result["findings"])) <= len(without)


def test_the_wrong_step_types_of_20_11_are_one_note():
    findings = audited(EVERY_RELEASE[0] / "sacct-text.psv", only="step-types-differ")["findings"]
    assert [f["severity"] for f in findings if f["rule"] == "step-only"] == ["info"]


def test_a_closed_runaway_is_not_taken_for_a_wrong_clock():
    findings = audited(FAULTY[0] / "sacct-wide.psv")["findings"]
    assert [f["check_id"] for f in findings if f["job_id"] == "24"] == ["runaway-closed"]


@pytest.mark.parametrize("capture", PAWSEY, ids=name)
def test_another_cluster_is_clean_without_its_policy(capture):
    assert alarms(audited(capture / "sacct-text.psv")["findings"]) == []


@pytest.mark.parametrize("capture", FAULTY, ids=name)
def test_faults_that_the_text_shows_are_found_and_controls_are_not_blamed(capture):
    flagged = {finding["job_name"] for finding in alarms(audited(capture / "sacct-text.psv")["findings"])}
    assert {"tres-added-while-running", "gpu-untracked", "nosteps", "allocation-lost", "step-lost"} <= flagged
    healthy = {job["name"] for job in read_table(capture / "truth.tsv") if job["fault"] in ("none", "id-reused")}
    assert not flagged & healthy


@pytest.mark.parametrize("form", ["text.psv", "all.psv.zst"])
@pytest.mark.parametrize("capture", HEALTHY, ids=name)
def test_text_with_raw_delimiters_reads_as_the_safely_delimited_text(capture, form):
    same = "run_id, db_index, state, start_time, end_time, node_list, alloc_tres, submit_line"
    sql = f"select {same}, null, job_name from jobs union all select {same}, step, step_name from steps order by 1, 9"
    exact, guessed = (queried(sql, capture / f"sacct-{each}") for each in ("raw.txt.zst", form))
    assert [row[:-1] for row in guessed] == [row[:-1] for row in exact]
    unsure = [true[-1] for true, read in zip(exact, guessed, strict=True) if read[-1] != true[-1]]
    assert all(read[-1] in (true[-1], None) for true, read in zip(exact, guessed, strict=True))
    assert all("|" in text for text in unsure)
    assert "line1\nline2" in [row[-1] for row in guessed]


def test_the_reference_mps_jobs_meet_their_expectations(write):
    expect = write(
        "expect.toml",
        """[[expect]]
        name = "mps51-*"
        tres = "gres/mps"
        requested = 102
        allocated = 102
        batch = 51
        steps = { 0 = 102 }
        step_count = 1
        job_count = 3
        [[expect]]
        name = "mps49-*"
        tres = "gres/mps"
        allocated = 98
        batch = 49
        step_count = 0
        job_count = 4""",
    )
    result = audited(NEWEST / "sacct-text.psv", expect=expect)
    assert [c["status"] for c in result["checks"] if c["check_id"] == "expectation-unmet"] == ["passed"]
    assert not [finding for finding in result["findings"] if finding["check_id"] == "expectation-unmet"]


@pytest.fixture(scope="module")
def whole():
    return audited(SELECTED_FROM)


@pytest.mark.parametrize(
    "selection",
    [
        {"user": "bob"},
        {"partition": "old"},
        {"jobs": "139,122"},
        {"starttime": "2026-12-25T15:30:33"},
        {"include": ["gpu02"]},
    ],
    ids=str,
)
def test_no_selection_causes_a_finding(whole, selection):
    part = audited(SELECTED_FROM, **selection)
    assert 0 < part["summary"]["jobs"] < whole["summary"]["jobs"]
    assert part["summary"]["jobs"] + part["summary"]["steps"] + part["summary"]["rows_not_selected"] == 601
    assert {f["finding_id"] for f in part["findings"]} <= {f["finding_id"] for f in whole["findings"]}
