import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

from tests.lab.labkit import SLURM_LAB, Lab

SLURM_COMMANDS = ["sacct", "sacctmgr", "salloc", "sbatch", "scancel", "scontrol", "sdiag", "squeue", "sreport", "srun"]
HOST_PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.register_profile("long", deadline=None, database=None, max_examples=20_000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="Count a skipped test as failed.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--fail-on-skip"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test sees this host's Slurm, time zone or tresaudit settings."""
    home = tmp_path_factory.mktemp("home")
    (home / "slurm.conf").touch()
    (home / "tresaudit.toml").touch()
    for command in SLURM_COMMANDS:
        (home / command).write_text(f"#!/bin/sh\necho '{command}: error: tests reach only the lab' >&2\nexit 1\n")
        (home / command).chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("SLURM_", "SBATCH_", "SALLOC_", "SRUN_", "SACCT_", "TRESAUDIT_")):
                patch.delenv(name)
        patch.setenv("PATH", f"{home}:{HOST_PATH}")
        patch.setenv("SLURM_CONF", str(home / "slurm.conf"))
        patch.setenv("TRESAUDIT_CONFIG", str(home / "tresaudit.toml"))
        patch.setenv("XDG_CONFIG_HOME", str(home))
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield


@pytest.fixture
def write(tmp_path):
    """write(name, text or bytes) makes a file and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program, path=HOST_PATH)]:
        pytest.skip(f"needs {', '.join(missing)}")


@contextmanager
def running_lab():
    require("slurmctld", "slurmdbd", "slurmd", "munged", "mariadbd", "unshare", "ip", "pgrep")
    if os.geteuid():
        pytest.skip("the Slurm lab needs root")
    # The lab needs a short path that its users can enter, which pytest's folders are not.
    with tempfile.TemporaryDirectory(prefix="lab-", ignore_cleanup_errors=True) as parent:
        Path(parent).chmod(0o755)
        lab = Lab(Path(parent) / "lab")
        subprocess.run([SLURM_LAB, "up", lab.dir], check=True, env={**os.environ, "PATH": HOST_PATH})
        try:
            yield lab
        finally:
            subprocess.run([SLURM_LAB, "down", lab.dir], check=True)


@pytest.fixture(scope="module")
def lab():
    """A real Slurm cluster, shared by the tests of one file."""
    with running_lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def lab_env(lab):
    """The environment in which Slurm's commands are the lab's."""
    return {"PATH": f"{lab.dir}/bin:{os.environ['PATH']}", "SLURM_CONF": str(lab.dir / "etc/slurm.conf")}
