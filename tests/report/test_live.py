"""Reports of real Slurm, in a browser."""

from functools import partial

import pytest

from tests.mariadb import mariadb as mariadb
from tests.support import NEWEST, answer, run, slurm_errors


@pytest.fixture(scope="module")
def jobs(lab):
    lab.wait_done(
        *(lab.submit(user, "sbatch -p a100 --gpus=1", "srun sleep 1", user=user) for user in ("alice", "bob"))
    )
    lab.settle()


def test_a_sound_cluster_is_green_by_sacct_and_then_by_its_tables(jobs, lab, lab_env, visit, tmp_path):
    database = ("--db", f"mysql+pymysql://audit:audit@localhost/slurm_acct_db?unix_socket={lab.dir}/mysql.sock")
    for source in ("--sacct",), database:
        done = run("audit", *source, "--store", tmp_path / "store", "--html", tmp_path / "r.html", env=lab_env)
        assert done.returncode == 0, done.stdout + done.stderr
        for path in tmp_path / "r.html", tmp_path / "store/report.html":
            page = visit(path)
            assert page.get_attribute("body", "data-verdict") == "clean"
            assert "2 jobs audited" in page.inner_text("#verdict")
            assert "a100" in page.inner_text("#by-type")
            assert "audit:audit" not in page.content()


def test_one_users_occupancy_is_not_only_of_the_time_of_their_jobs(jobs, lab_env):
    ask = partial(answer, "query", "--sacct", "-u", "alice", "-S", "now-1hours", env=lab_env)
    sql = "select bool_and(until_time > end_time) as goes_on, sum(allocated_hours) * 3600 - max(elapsed_s) as more_s"
    (row,) = ask(f"{sql} from daily_occupancy, jobs where tres = 'gres/gpu'")
    assert row == {"goes_on": True, "more_s": pytest.approx(0)}


def test_hidden_jobs_are_never_green(jobs, lab, lab_env, visit, tmp_path):
    with (lab.dir / "etc/slurmdbd.conf").open("a") as conf:
        conf.write("PrivateData=jobs\n")
    lab.daemon("stop", "slurmdbd")
    lab.daemon("start", "slurmdbd")
    run("audit", "--sacct", "--html", tmp_path / "r.html", env=lab_env | {"LAB_USER": "bob"})
    page = visit(tmp_path / "r.html")
    assert page.get_attribute("body", "data-verdict") == "warning"
    assert "1 job audited. Slurm hid other users' jobs" in page.inner_text("#verdict")


def test_slurms_errors_in_its_tables_are_listed(mariadb, visit, tmp_path):
    run("audit", *mariadb.load(NEWEST).arguments, "--html", tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    assert page.get_attribute("body", "data-verdict") == "error"
    listed = page.locator(".findings tr:has(.error) a").all_inner_texts()
    assert {job.partition("+")[0] for job in listed} == slurm_errors(NEWEST)
