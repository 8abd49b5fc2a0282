import csv
import io

import pytest

from tests.support import DATA, NEWEST, answer, audited, described, refusal, run
from tresaudit.bugs.catalogue import known_bugs
from tresaudit.tasks.bugs import Records, count_records
from tresaudit.workspace import Database, Limits

UNDERCOUNT = "untyped-gres-undercount"


def listed(*args):
    return {row["bug_id"]: row for row in answer("bugs", *args)}


def test_a_release_has_its_own_bugs():
    old, new = listed("--slurm-version", "22.05.8"), listed("--slurm-version", "24.11.7")
    assert old["resize-repeats-start"]["affected"] == new[UNDERCOUNT]["affected"] == "yes"
    assert UNDERCOUNT not in old
    assert "resize-repeats-start" not in new
    assert listed("--slurm-version", "23.02")[UNDERCOUNT]["affected"] == "maybe"
    assert {row["exposed"] for row in old.values()} == {row["jobs_hit"] for row in old.values()} == {None}


def test_without_a_release_it_lists_all_and_does_not_run_sacct():
    done = run("bugs", "--format", "csv")  # The tests' sacct would fail.
    assert (done.returncode, done.stderr) == (0, "")
    assert {row["bug_id"] for row in csv.DictReader(io.StringIO(done.stdout))} == set(known_bugs())


def test_the_description_gives_the_release_and_the_exposure():
    mixed, campus = listed(*described(NEWEST)), listed("--scontrol", DATA / "26.05-campus/scontrol-config.txt")
    assert [mixed[UNDERCOUNT][key] for key in ("cluster", "release", "exposed")] == ["lab", "26.05.3", "yes"]
    assert mixed[UNDERCOUNT]["exposed_reason"] == (
        "partition all has gres/gpu with a type on gpu[01-03],mig01 and without one on old[1-2]"
    )
    assert [each["step-suspended-timestamp"]["exposed"] for each in (mixed, campus)] == ["no", "yes"]


def test_kinds_of_node_in_separate_partitions_are_not_exposed(write):
    nodes, config = (["--scontrol", NEWEST / f"scontrol-{what}.txt"] for what in ("node", "config"))
    partitions = (NEWEST / "scontrol-partition.txt").read_text().partition("PartitionName=all")[0]
    assert listed(*nodes, *config, "--scontrol", write("p.txt", partitions))[UNDERCOUNT]["exposed"] == "no"
    assert listed(*nodes, *config)[UNDERCOUNT]["exposed"] == listed(*config)[UNDERCOUNT]["exposed"] == "maybe"


def test_a_store_gives_its_latest_description(tmp_path):
    for capture in DATA / "24.11-healthy", DATA / "23.02-healthy":  # In the order in which they were taken.
        audited(capture / "sacct-text.psv", store=tmp_path, scontrol=described(capture)[1::2])
    assert listed("--store", tmp_path)[UNDERCOUNT]["release"] == "23.02.8"


def test_a_job_is_hit_once_however_many_findings_and_components_it_has():
    with Database(Limits(1, 256)) as db:
        db.execute(
            """create table findings as from (values
                ('lab', '1', 'a', 'new'), ('lab', '1', 'a', 'new'), ('lab', '2+0', 'a', 'known'),
                ('lab', '2+1', 'a', 'known'), ('lab', '3', 'a', 'resolved'), ('lab', '4', null, 'new'),
                ('other', '1', 'b', 'waived')) t(cluster, job_id, bug_id, status);
            create table jobs as select cluster, job_id from findings"""
        )
        assert count_records(db, ["a", "b"]) == {"lab": Records(4, {"a": 2}), "other": Records(1, {"b": 1})}


def test_an_upgrade_fixes_some_and_brings_others():
    changes = {
        id: row["upgrade"] for id, row in listed("--slurm-version", "22.05.8", "--upgrade-to", "26.05.3").items()
    }
    assert changes["resize-repeats-start"] == "fixes"
    assert changes[UNDERCOUNT] == changes["het-job-not-billed"] == "brings"
    assert (changes["step-suspended-timestamp"], changes["overlap-step-doubled"]) == ("keeps", "may fix")
    assert "step-cpu-time-lost" not in changes


@pytest.mark.parametrize("args", [[], described(NEWEST), [*described(NEWEST), "--upgrade-to", "20.11"], [UNDERCOUNT]])
def test_it_fits_a_terminal(args):
    printed = run("bugs", *args, env={"COLUMNS": "70"}).stdout
    assert UNDERCOUNT in printed
    assert max(map(len, printed.splitlines())) <= 70


def test_a_release_beyond_the_catalogue_gets_a_warning():
    assert "may have other bugs" in run("bugs", "--slurm-version", "27.05").stderr
    assert run("bugs", "--slurm-version", "26.05").stderr == ""


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--slurm-version", "new"], "not a Slurm release"),
        (["--slurm-version", "24.08"], "not one of the releases"),
        (["--upgrade-to", "26.05"], "needs the present release"),
        (["nonesuch"], "no bug"),
    ],
)
def test_refusals(args, cause):
    assert cause in refusal("bugs", *args)


def test_one_bug_is_told_for_both_releases_of_an_upgrade():
    told = run("bugs", "resize-overwrites-allocation", "--slurm-version", "25.11", "--upgrade-to", "26.05.3").stdout
    assert "Slurm 25.11 does not have it. Slurm 26.05.3 has it." in told


def test_a_thin_export_does_not_acquit_a_bug(write):
    thin = write("jobs", "JobID|ReqTRES|AllocTRES\n1|cpu=1|cpu=1\n")
    assert "no job has State, Start, SubmitLine, steps" in run("bugs", "--from", thin).stderr
    assert "more jobs" not in run("bugs", "--from", NEWEST / "sacct-all.psv.zst").stderr
