"""One fault is one cause, and is a known bug only if the job's release can have it."""

import pytest

from tests.ledger.kit import CLUSTER, HEADER, UNDERCOUNT, job_with, record
from tests.support import (
    DATA,
    EVERY_RELEASE,
    NEWEST,
    alarms,
    answer,
    audited,
    described,
    queried,
    read_table,
    run,
)
from tresaudit.bugs.catalogue import known_bugs
from tresaudit.checks.catalogue import load_catalogue
from tresaudit.ledger.diagnoses import diagnoses
from tresaudit.site.config import CheckSettings

BUGS = {
    "resize-mixed": "resize-mixes-allocations",
    "resize-double-count": "resize-repeats-start",
    "resize-overwritten": "resize-overwrites-allocation",
    "untyped-undercount": "untyped-gres-undercount",
    "billing-missing": "het-job-not-billed",
    "step-total": "step-total-of-one-type",
    "step-type": "step-gets-last-gpu-type",
    "step-memory": "step-memory-doubled",
}
CAUSE = "select distinct cause_id, bug_id, contains(cause, 'likely') from findings where severity <> 'info'"


@pytest.mark.parametrize("capture", EVERY_RELEASE, ids=lambda capture: capture.name)
def test_each_of_slurms_errors_is_its_bug(capture):
    errors = [row for row in read_table(DATA / "slurm-errors.tsv") if row["capture"] == capture.name]
    wanted = {(row["job_id"], BUGS[row["fault"]]) for row in errors}
    wanted |= {("134", "resize-repeats-start")} if capture.name.startswith("20.11") else set()
    found = alarms(audited(capture / "sacct-text.psv", scontrol=described(capture)[1::2])["findings"])
    assert {(finding["job_id"].partition("+")[0], finding["bug_id"]) for finding in found} == wanted
    assert all(finding["cause_id"] == finding["bug_id"] and "likely" not in finding["cause"] for finding in found)


def test_every_bug_that_a_capture_shows_has_a_signature():
    assert [bug.id for bug in known_bugs().values() if bug.facts.reproduced and not bug.signature] == []


def test_diagnoses_explain_checks_that_exist():
    named = {check for diagnosis in diagnoses().values() for check in diagnosis.heading.explains}
    assert named <= set(load_catalogue(CheckSettings()))
    assert all(diagnosis.heading.cause and diagnosis.heading.explains for diagnosis in diagnoses().values())


def config(release, booted="2024-12-01", taken="2025-01-05"):
    return f"""Configuration data as of {taken}T00:00:00
BOOT_TIME = {booted}T00:00:00
ClusterName = lab
SLURM_VERSION = {release}
"""


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        (None, ("untyped-gres-undercount", "untyped-gres-undercount", True)),
        (config("24.11.7"), ("untyped-gres-undercount", "untyped-gres-undercount", False)),
        (config("24.11.7", booted="2025-01-03"), ("untyped-gres-undercount", "untyped-gres-undercount", True)),
        (config("22.05.8"), ("job-count-wrong", None, False)),
    ],
    ids=["unknown", "affected", "seen only later", "not affected"],
)
def test_the_release_decides_about_the_bug(write, description, cause):
    options = {"scontrol": [write("scontrol", description)]} if description else {}
    assert queried(CAUSE, write("sacct", HEADER + UNDERCOUNT), **options) == [cause]


def test_the_store_follows_an_upgrade(write, tmp_path):
    store, later = tmp_path / "store", UNDERCOUNT.replace("1|", "2|", 1).replace("2025-01-01", "2025-02-02")
    audited(write("old", HEADER + UNDERCOUNT), store=store, scontrol=[write("before", config("22.05.8"))])
    after = write("after", config("24.11.7", "2025-02-01", "2025-02-05"))
    audited(write("both", HEADER + UNDERCOUNT + later), store=store, scontrol=[after])
    sql = "select job_id, release, is_known, bug_id from job_releases join findings using (run_id) order by job_id"
    assert queried(sql, store=store) == [
        ("1", "22.05.8", True, None),
        ("2", "24.11.7", True, "untyped-gres-undercount"),
    ]
    assert queried("select slurm_version from audits order by audit", store=store) == [("22.05.8",), ("24.11.7",)]
    (bug,) = answer("bugs", "untyped-gres-undercount", "--store", store)
    assert bug["jobs_hit"] == 1
    assert "Slurm 22.05.8" in run("ticket", 1, "--store", store).stdout


def across_an_upgrade(write, tmp_path, releases, records):
    """The upgrade is at the start of 2025-01-02."""
    store, (old, new) = tmp_path / "store", releases
    before, after = write("before", config(old, taken="2025-01-02")), write("after", config(new, "2025-01-02"))
    audited(write("jobs", HEADER + records), store=store, scontrol=[before])
    audited(write("jobs", HEADER + records), store=store, scontrol=[after])
    return store


@pytest.mark.parametrize("resized_at", ["01T12", "02T12"])
def test_the_release_at_a_jobs_end_can_overwrite_its_first_record(write, tmp_path, resized_at):
    small = "cpu=1,gres/gpu=2,node=1"
    first = record(1, small, "cpu=2,gres/gpu=4,node=2", "g[1-2]", state="RESIZING", end=resized_at)
    later = record(1, small, small, "g1", start=resized_at, end="03T00")
    later = later.replace("2024-12-31T23:59:59", f"2025-01-{resized_at}:00:00")
    store = across_an_upgrade(write, tmp_path, ("25.11.7", "26.05.3"), first + later)
    assert queried(CAUSE, store=store) == [("resize-overwrites-allocation", "resize-overwrites-allocation", True)]
    held = "select corrected_count from ledger where tres = 'gres/gpu' and state = 'RESIZING'"
    assert queried(held, store=store) == [(4,)]
    assert "Slurm 25.11.7 and then 26.05.3" in run("ticket", 1, "--store", store).stdout


def test_a_repeated_start_does_not_date_a_record_before_its_resize(write, tmp_path):
    first = record(1, "cpu=2,node=2", "cpu=2,node=2", "g[1-2]", state="RESIZING", end="02T12")
    later = record(1, "cpu=1,node=1", "cpu=1,node=1", "g1", end="03T00")
    later = later.replace("2024-12-31T23:59:59", "2025-01-02T12:00:00")
    store = across_an_upgrade(write, tmp_path, ("23.02.8", "24.05.8"), first + later)
    assert queried(CAUSE, store=store) == [(*["resize-to-nodelist-repeats-start"] * 2, False)]


@pytest.mark.parametrize(
    ("records", "cause_id"),
    [(job_with(job=1), "job-count-wrong"), (job_with(batch=3), "step-count-wrong")],
)
def test_another_fault_is_one_cause_and_no_bug(write, records, cause_id):
    assert queried(CAUSE, write("sacct", HEADER + records)) == [(cause_id, None, False)]


def test_the_remedy_fits_the_job(write):
    text = run("audit", write("sacct", HEADER + job_with(batch=3))).stdout
    assert "its charge stands" in " ".join(text.split())
    cpus = record(1, "cpu=1,node=1", "cpu=2,node=1") + record("1.batch", "cpu=2,node=1")
    assert "gres.conf" not in run("audit", write("cpus", HEADER + cpus)).stdout


def test_a_cause_is_shown_once_with_its_checks():
    text = " ".join(run("audit", NEWEST / "sacct-text.psv", *described(NEWEST), "-j", "48").stdout.split())
    assert text.count("ERROR") == 1
    assert "Seen by: batch-share-impossible, gres-below-request, step-exceeds-job" in text
    assert "22.05" not in text
    assert "23.11" not in text


def test_memory_beside_an_undercounted_total_is_no_second_fault(write):
    alloc, request = "cpu=2,gres/gpu:a100=1,gres/gpu=1,mem=2G,node=2", "cpu=2,gres/gpu=2,mem=2G,node=2"
    line = "srun -N2 --gres=gpu:1 --mem-per-gpu=1G true"
    sacct = write("sacct", HEADER + record(1, alloc, request, "g1,old1", line))
    cluster = write("scontrol", CLUSTER.replace("PartitionName=gpu", "PartitionName=other"))
    assert queried(CAUSE, sacct, scontrol=[cluster]) == [("untyped-gres-undercount", "untyped-gres-undercount", True)]
    assert queried("select tres from stakes where hours > 0", sacct, scontrol=[cluster]) == [("gres/gpu",)]


def test_an_overlap_step_with_twice_the_gpus_leaves_the_charge(write):
    records = record(1, "cpu=2,gres/gpu=2,node=1") + record(
        "1.0", "cpu=2,gres/gpu=4,node=1", line="srun --overlap true"
    )
    options = {"scontrol": [write("scontrol", config("22.05.8"))]}
    sacct = write("sacct", "".join((HEADER, records.replace("||cpu=2,gres/gpu=2", "|cpu=2,node=1|cpu=2,gres/gpu=2"))))
    assert ("overlap-step-doubled", "overlap-step-doubled", False) in queried(CAUSE, sacct, **options)
    assert queried("from corrections", sacct, **options) == []


def test_a_step_on_both_kinds_of_node_is_no_second_fault(write):
    records = """JobID|State|Elapsed|NNodes|NodeList|AllocTRES
2|COMPLETED|01:00:00|2|g1,u1|cpu=16,gres/gpu:a100=4,gres/gpu=4,node=2
2.batch|COMPLETED|01:00:00|1|g1|cpu=8,gres/gpu:a100=4,gres/gpu=4,node=1
2.0|COMPLETED|01:00:00|2|g1,u1|cpu=16,gres/gpu:a100=1,gres/gpu=2,node=2
"""
    nodes = "".join(
        f"NodeName={name} CPUTot=8 RealMemory=1 ThreadsPerCore=1 Gres={gres}\n"
        for name, gres in (("g1", "gpu:a100:4"), ("u1", "gpu:4"))
    )
    sql = "select cause_id from findings where check_id = 'step-types-differ'"
    assert queried(sql, write("sacct", records), scontrol=[write("nodes", nodes)]) == [("untyped-gres-undercount",)]
