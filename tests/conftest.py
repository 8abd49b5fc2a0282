import gc
import os
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

from tests.lab_queue import LabQueue
from tests.mariadb import running_mariadb
from tests.support import HOST_PATH, audited, require

SLURM_COMMANDS = ["sacct", "sacctmgr", "salloc", "sbatch", "scancel", "scontrol", "sdiag", "squeue", "sreport", "srun"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.register_profile("long", deadline=None, database=None, max_examples=20_000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


# A test that uses one of these fixtures or parameters, directly or through another, gets the marker.
MARKERS = {
    "servers": {"labs", "mariadb_server", "browser", "prometheus"},
    "slow": {"tmp_path_factory", "capture"},
}


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="Count a skipped test as failed.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The files that use a lab mostly wait. One worker takes them all, and first, while the others keep the CPU busy.

    The rest go by size, so that the workers end together on small files.
    """
    with_lab = {item.path for item in items if "labs" in item.fixturenames}
    sizes = Counter(item.path for item in items)
    items.sort(key=lambda item: (item.path not in with_lab, -sizes[item.path], item.path))
    for item in items:
        item.add_marker(pytest.mark.xdist_group("lab" if item.path in with_lab else item.nodeid.partition("::")[0]))
        for marker, fixtures in MARKERS.items():
            if fixtures.intersection(item.fixturenames):
                item.add_marker(marker)


def pytest_collection_finish():
    gc.freeze()  # Each full collection would otherwise walk all that the tests have imported.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--fail-on-skip"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def isolated(request):
    """No test sees this host's Slurm, time zone or tresaudit settings."""
    home = Path(tempfile.mkdtemp(prefix="home-"))
    request.addfinalizer(lambda: shutil.rmtree(home))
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


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """stored(path or sacct text, store) makes a new store as an audit of that would. Each is audited only once."""
    made = {}

    def stored(export, store):
        if export not in made:
            folder = tmp_path_factory.mktemp("stored")
            if isinstance(export, str):
                (folder / "export").write_text(export)
            audited(folder / "export" if isinstance(export, str) else export, store=folder / "store")
            made[export] = folder / "store"
        return shutil.copytree(made[export], store)

    return stored


@pytest.fixture(scope="session")
def labs(request):
    """Gives a new lab for each file that needs one."""
    require("slurmctld", "slurmdbd", "slurmd", "munged", "mariadbd", "unshare", "ip", "pgrep")
    if os.geteuid():
        pytest.skip("the Slurm lab needs root")
    files = {item.path for item in request.session.items if "lab" in item.fixturenames}
    with LabQueue(len(files), {**os.environ, "PATH": HOST_PATH}) as queue:
        yield queue


@pytest.fixture(scope="module")
def lab(labs):
    """A real Slurm cluster, shared by the tests of one file, which may reconfigure it."""
    with labs.next_lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def lab_env(lab):
    """The environment in which Slurm's commands are the lab's."""
    return {"PATH": f"{lab.dir}/bin:{os.environ['PATH']}", "SLURM_CONF": str(lab.dir / "etc/slurm.conf")}


@pytest.fixture(scope="session")
def mariadb_server():
    with running_mariadb() as server:
        yield server
