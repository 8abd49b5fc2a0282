"""Each way to install gives a program that works away from the checkout. Dependencies are this environment's."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, require

PIP = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index"]


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """`build` makes the sdist, and the wheel from that."""
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return folder


def git_url(folder):
    """Of the working tree as it would be committed."""
    require("git")
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "tests"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in ["init"], ["add", "."], [*identity, "commit", "-m", "test"]:
        call("git", "-C", folder, *words)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("kind", ["tar.gz", "whl", "git"])
def test_the_demo_runs_from_an_install(kind, built, tmp_path):
    source = git_url(tmp_path / "repository") if kind == "git" else next(built.glob(f"*.{kind}"))
    site = tmp_path / "site"
    call(*PIP, "--target", site, source)
    away = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site), "PATH": ""}}
    where = call(sys.executable, "-c", "from tresaudit.common import resources; print(resources.REPORTS)", **away)
    assert where.strip() == str(site / "tresaudit/reports")
    assert "job 48" in call(site / "bin/tresaudit", "demo", **away)
    assert "mixed-typed-and-untyped-nodes" in (tmp_path / "tresaudit-demo/report.html").read_text()
