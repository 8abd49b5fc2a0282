"""Real jobs on typed and untyped nodes, with their options in a script and no srun, as production jobs often are."""

import re

import pytest

from tests.ledger.kit import CLUSTER, HEADER, record
from tests.support import DATA, audited, blamed, queried, read_table

CAPTURE = DATA / "26.05-scripts"
TRUTH = {row.pop("job_id"): {tres: int(n) for tres, n in row.items()} for row in read_table(CAPTURE / "truth.tsv")}
COUNTS = (
    "select job_id, tres, recorded_count, corrected_count, basis from ledger where tres in ('gres/gpu', 'gres/mps')"
)
EXCLUSIVE = {row["JobID"] for row in read_table(CAPTURE / "sacct.psv", "|") if "--exclusive" in row["JobName"]}


def export(write, has_steps, has_types=True, is_described=True):
    """As `sacct -X` has it, and a site that tracks no types."""

    def text(name):
        whole = (CAPTURE / name).read_text()
        return whole if has_types else re.sub(r",gres/(gpu|mps):[\w.]+(=\d+)?", "", whole)

    rows = [row for row in text("sacct.psv").splitlines(True) if has_steps or "." not in row.partition("|")[0]]
    scontrol = [write("scontrol", text("scontrol.txt"))] if is_described else []
    return write("sacct", "".join(rows)), scontrol


def wrong_counts(records, scontrol):
    rows = queried(COUNTS, records, scontrol=scontrol)
    return {job: (held, basis) for job, tres, _, held, basis in rows if job in TRUTH and held != TRUTH[job][tres]}


@pytest.mark.parametrize("has_steps", [True, False])
def test_with_the_description_each_undercount_is_found_and_corrected(write, has_steps):
    records, scontrol = export(write, has_steps)
    recorded = queried(COUNTS, records)
    undercounted = {job for job, tres, count, *_ in recorded if job in TRUTH and count < TRUTH[job][tres]}
    assert len(undercounted) > 25
    assert blamed(audited(records, scontrol=scontrol)["findings"]) == undercounted
    assert wrong_counts(records, scontrol) == {}


@pytest.mark.parametrize("has_steps", [True, False])
@pytest.mark.parametrize("lacking", ["has_types", "is_described"])
def test_without_types_or_without_the_description_only_whole_nodes_can_stay_too_low(write, has_steps, lacking):
    wrong = wrong_counts(*export(write, has_steps, **{lacking: False}))
    assert wrong.keys() < EXCLUSIVE
    assert all(held < TRUTH[job]["gres/gpu"] and basis != "proven" for job, (held, basis) in wrong.items())


HALF = "cpu=2,gres/gpu:a100=2,gres/gpu=2,node=2", "cpu=2,gres/gpu=4,node=2"


def test_a_shortfall_that_sockets_can_explain_is_not_corrected_because_another_job_has_the_bug(write):
    undercount = record(2, "cpu=2,gres/gpu:a100=1,gres/gpu=1,node=2", "cpu=2,gres/gpu=2,node=2", "g3,old1")
    rows = queried(COUNTS, write("sacct", HEADER + record(1, *HALF, "g1,g2") + undercount))
    assert {job: held for job, _, _, held, _ in rows} == {"1": 2, "2": 2}


@pytest.mark.parametrize(("release", "held"), [("22.05.8", 4), ("23.02.3", 4), ("23.02.4", 6), ("24.11.7", 6)])
def test_a_release_without_the_bug_is_taken_at_its_word(write, release, held):
    short = record(1, "cpu=2,gres/gpu:a100=2,gres/gpu=4,node=2", "cpu=2,gres/gpu=6,node=2", "g1,old1")
    described = write("scontrol", CLUSTER.replace("PartitionName", "#") + f"SLURM_VERSION = {release}\n")
    assert queried(COUNTS, write("sacct", HEADER + short), scontrol=[described])[0][3] == held


def test_a_node_that_has_gained_gpus_since_does_not_raise_the_correction(write):
    whole = "cpu=32,gres/gpu:a100=2,gres/gpu={},node=2".format
    job = record(1, whole(4), "cpu=2,gres/gpu=2,node=2", "g1,old1", "sbatch -N2 --exclusive --gres=gpu:1 a")
    later = CLUSTER.replace("Gres=gpu:4", "Gres=gpu:8").replace("2024-12-01", "2025-02-01")
    records = write("sacct", HEADER + job + record("1.0", whole(6), nodes="g1,old1"))
    assert queried(COUNTS, records, scontrol=[write("scontrol", later)])[0][3] == 6


UNTRACKED = CLUSTER.replace(",gres/gpu:a100", "").replace("PartitionName", "#")


@pytest.mark.parametrize(
    ("asked", "recorded", "steps", "held"),
    [
        pytest.param("cpu=2,gres/gpu=4,node=2", "cpu=2,gres/gpu=2,node=2", ["batch", "0"], 4, id="a step on one node"),
        pytest.param("cpu=3,gres/gpu=2,node=1", "cpu=3,gres/gpu=2,node=2", ["batch"], 4, id="a range of nodes"),
        pytest.param("cpu=2,node=2", "cpu=32,gres/gpu=4,node=2", [], 6, id="whole nodes"),
    ],
)
def test_without_types_and_with_a_later_description(write, asked, recorded, steps, held):
    steps = "".join(record(f"1.{step}", "cpu=1,gres/gpu=2,node=1", nodes="g1") for step in steps)
    records = write("sacct", HEADER + record(1, recorded, asked, "g1,old1") + steps)
    later = write("scontrol", UNTRACKED.replace("2024-12-01", "2025-02-01"))
    assert [row[3] for row in queried(COUNTS, records, scontrol=[later]) if row[1] == "gres/gpu"] == [held]


def test_a_job_that_fills_every_cpu_does_not_thereby_hold_every_gpu(write):
    described = write("scontrol", UNTRACKED.replace("gpu:a100:2", "gpu:a100:8"))
    job = record(1, "cpu=32,gres/gpu=4,node=2", "cpu=32,gres/gpu=4,node=1", "g1,old1")
    records = write("sacct", HEADER + job + record("1.batch", "cpu=16,gres/gpu=4,node=1", nodes="g1"))
    assert queried(COUNTS, records, scontrol=[described])[0][3] == 8


ON_AN_UNTYPED_NODE = record(2, "cpu=1,gres/gpu=1,node=1", "cpu=1,gres/gpu=1,node=1", start="01T05")


def test_a_correction_stays_when_the_job_that_showed_the_untyped_node_is_not_read_again(write, tmp_path):
    short = record(1, *HALF, "g1,old1")
    for records in short + ON_AN_UNTYPED_NODE.replace("01T10", "03T10").replace("01T05", "03T05"), short:
        audited(write("sacct", HEADER + records), store=tmp_path / "store")
        assert queried(COUNTS + " and job_id = '1'", store=tmp_path / "store")[0][3] == 4


def test_a_record_from_before_types_were_tracked_shows_no_untyped_node(write):
    records = write("sacct", HEADER + ON_AN_UNTYPED_NODE + record(1, *HALF, "g1,old1", start="02T00", end="02T10"))
    assert queried(COUNTS + " and job_id = '1'", records)[0][3] == 2


def test_a_request_for_fewer_nodes_does_not_outvote_the_typed_entries(write):
    job = record(1, "cpu=3,gres/gpu:a100=2,gres/gpu=2,node=2", "cpu=3,gres/gpu=2,node=1", "g1,old1")
    records = write("sacct", HEADER + job + record("1.batch", "cpu=2,gres/gpu:a100=2,gres/gpu=2,node=1", nodes="g1"))
    assert queried(COUNTS, records, scontrol=[write("scontrol", CLUSTER.replace("PartitionName", "#"))])[0][3] == 4
