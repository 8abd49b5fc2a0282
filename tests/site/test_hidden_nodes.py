"""Up to 22.05 scontrol hides cloud nodes that are powered down, though their partition names them."""

import pytest

from tests.ledger.kit import CLUSTER, HEADER, gpus, record
from tests.support import answer, audited, queried

HIDING = "".join(line for line in CLUSTER.splitlines(True) if not line.startswith("NodeName=old1"))


@pytest.mark.parametrize(
    ("description", "node", "is_noted"), [(HIDING, "old1", True), (HIDING, "g1", False), (CLUSTER, "old1", False)]
)
def test_runs_that_no_check_of_nodes_has_seen_are_noted(write, description, node, is_noted):
    records = write("jobs", HEADER + record(1, gpus(1), gpus(1), node))
    notes = audited(records, scontrol=[write("scontrol", description)])["summary"]["notes"]
    assert any("lacks nodes of 1 run" in note for note in notes) == is_noted


@pytest.mark.parametrize(
    ("description", "capacity"),
    [
        pytest.param(CLUSTER, 60, id="all are shown"),
        pytest.param(HIDING, None, id="hidden"),
        pytest.param(HIDING.replace("g1,old1", "g[1-2]"), None, id="hidden within a range"),
        pytest.param(HIDING + "SLURM_VERSION = 24.11.7\n", None, id="a part of the nodes was saved"),
    ],
)
def test_a_part_of_the_nodes_is_not_taken_for_the_capacity(write, description, capacity):
    options = ["--from", write("jobs", HEADER + record(1, gpus(4))), "--scontrol", write("scontrol", description)]
    rows = answer("query", "occupancy", *options, "-S", "2025-01-01", "-E", "2025-01-01T10:00")
    assert {row["tres"]: row["capacity_hours"] for row in rows}["gres/gpu"] == capacity


@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.parametrize(
    ("option", "description", "on_old1", "capacity"),
    [
        ("--hostfile", "g1 slots=4\n", gpus(1), None),
        ("--hostfile", "g1 slots=4\n", "cpu=1", 40),
        ("--hostfile", "g1 slots=4\nold1 slots=2\n", gpus(1), 60),
        ("--scontrol", "NodeName=g1 CPUTot=16 RealMemory=64000 ThreadsPerCore=1 Gres=gpu:4\n", "cpu=1", None),
    ],
)
def test_a_run_on_another_node_shows_that_a_description_is_of_a_part(
    write, tmp_path, is_stored, option, description, on_old1, capacity
):
    records = write("jobs", HEADER + record(1, gpus(4), nodes="g1") + record(2, on_old1, on_old1, "old1"))
    audited(records, store=tmp_path / "store")
    source = ["--store", tmp_path / "store"] if is_stored else ["--from", records]
    options = [*source, option, write("description", description)]
    rows = answer("query", "occupancy", *options, "-S", "2025-01-01", "-E", "2025-01-01T10:00")
    assert {row["tres"]: row["capacity_hours"] for row in rows}["gres/gpu"] == capacity


def test_an_untracked_gres_is_not_resolved_by_its_nodes_powering_down(write, tmp_path):
    records, store = write("jobs", HEADER + record(1, gpus(1), gpus(1))), tmp_path / "store"
    with_mps, tracking = CLUSTER.replace("gpu:4", "gpu:4,mps:400"), HIDING.replace("billing,", "billing,gres/mps,")
    for description, status in (with_mps, "new"), (HIDING, "known"), (tracking, "resolved"):
        audited(records, store=store, scontrol=[write("scontrol", description)])
        assert queried("select status from findings where check_id = 'gres-not-tracked'", store=store) == [(status,)]
