"""What tests share: the captures, and the program run as a user runs it."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec
import pyarrow as pa
import pytest
import tzlocal

from tresaudit.audit import auditing
from tresaudit.cli import run_command
from tresaudit.loading.inputs import Inputs
from tresaudit.loading.request import Request
from tresaudit.outputs.audit_tables import present_audit
from tresaudit.outputs.query import querying

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests/data"
EVERY_RELEASE = sorted(DATA.glob("*-healthy"))
HEALTHY = [DATA / f"{release}-healthy" for release in ("22.05", "24.11", "26.05")]
"""Those that have every form of export."""
CAMPUS = sorted(DATA.glob("*-campus"))
FAULTY = sorted(DATA.glob("*-faulty"))
PAWSEY = sorted(DATA.glob("*-pawsey"))
NEWEST = DATA / "26.05-healthy"
ID_USED_TWICE = """JobID|JobName|State|Submit|Start|End|AllocTRES
7|old|REQUEUED|2025-01-01T08:00:00|2025-01-01T08:00:00|2025-01-01T09:00:00|cpu=1
7|old|COMPLETED|2025-01-01T09:00:00|2025-01-03T09:00:00|2025-01-03T10:00:00|cpu=2
7|new|COMPLETED|2025-06-01T08:00:00|2025-06-01T08:00:00|2025-06-01T09:00:00|cpu=3
"""
PROGRAM = [sys.executable, "-m", "tresaudit"]
HOST_PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
"""As it was before the tests masked Slurm's commands."""

partly_covered = pytest.mark.filterwarnings("ignore:totals may be too low")
"""For a test whose period reaches past its few records. tests/store/test_coverage.py tests the warning."""


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program, path=HOST_PATH)]:
        pytest.skip(f"needs {', '.join(missing)}")


def read_table(path, delimiter="\t"):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter, quoting=csv.QUOTE_NONE))


def read_text(path):
    """The text of a capture's file, compressed or not."""
    return pa.input_stream(str(path)).read().decode(errors="replace")


def sreport_accounts(capture):
    """What sreport printed for each account and TRES, below its four lines of title."""
    rows = csv.DictReader(read_text(capture / "sreport-account.psv").splitlines()[4:], delimiter="|")
    return {(row["Account"].strip(), row["TRES Name"]): int(row["Used"]) for row in rows if not row["Login"]}


def described(capture):
    """The options that give a capture's nodes, partitions and configuration."""
    return [x for what in ("node", "partition", "config") for x in ("--scontrol", capture / f"scontrol-{what}.txt")]


@contextmanager
def environment(variables):
    """A process reads its time zone only once, so it is read again on the way in and out."""
    try:
        with pytest.MonkeyPatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            _read_time_zone()
            yield
    finally:
        _read_time_zone()


def _read_time_zone():
    time.tzset()
    tzlocal.reload_localzone()


def run(*args, env=None, stdin=""):
    """The command line, in this process."""
    streams = {name: io.TextIOWrapper(io.BytesIO(), "utf-8") for name in ("stdout", "stderr")}
    with environment(env or {}), pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.resetwarnings()
        warnings.simplefilter("ignore", ResourceWarning)  # As in a process. It may be about an earlier test's garbage.
        for name, stream in streams.items():
            patch.setattr(sys, name, stream)
        patch.setattr(sys, "stdin", io.TextIOWrapper(_file_holding(stdin), "utf-8"))
        with sys.stdin, pytest.raises(SystemExit) as ended:
            run_command(list(map(str, args)))
    stdout, stderr = (stream.detach().getvalue().decode() for stream in streams.values())
    return subprocess.CompletedProcess(args, int(ended.value.code or 0), stdout, stderr)


def _file_holding(text):
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(text.encode())
    file.seek(0)
    return file


def run_process(*args, env=None, stdin=""):
    """The command line as a process of its own, for tests of the process."""
    return subprocess.run(
        [*PROGRAM, *map(str, args)], capture_output=True, text=True, input=stdin, env={**os.environ, **(env or {})}
    )


def answer(command, *args, **options):
    """The JSON that a command prints."""
    done = run(command, "--format", "json", *args, **options)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def refusal(*args, **options):
    """The one line of a command that must exit 2."""
    done = run(*args, **options)
    assert done.returncode == 2, done.stdout + done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert "internal error" not in done.stderr
    return done.stderr


def alarms(findings):
    return [finding for finding in findings if finding["severity"] != "info"]


def checks_other_than(check_id):
    return tuple(path.stem for path in (ROOT / "queries/checks").glob("*.sql") if path.stem != check_id)


def audited(*files, store=None, only=None, **options):
    """An audit in this process: its summary, checks and findings as the JSON has them.

    Options are `Inputs` fields. `only` names the one check to run.
    """
    request = Request.of(Inputs(files=files, **options))
    if only:
        checks = msgspec.structs.replace(request.config.checks, disable=checks_other_than(only))
        request = replace(request, config=msgspec.structs.replace(request.config, checks=checks))
    with auditing(request, store) as audit:
        present_audit(audit)
        summary, checks = msgspec.to_builtins((audit.summary, audit.checks))
        return {"summary": summary, "checks": checks, "findings": list(audit.findings())}


def queried(sql, *files, store=None, parameters=None, anonymize=False, **options):
    """The rows of a query in this process, as tuples."""
    with querying(sql, Request.of(Inputs(files=files, **options)), store, parameters or {}, anonymize) as result:
        return [tuple(row.values()) for row in result.read_all().to_pylist(maps_as_pydicts="strict")]


def blamed(findings):
    """The numbers of the jobs with an error or a warning; "site" for one that names no job."""
    return {re.match(r"\d+", f["job_id"])[0] if f["job_id"] else "site" for f in alarms(findings)}


def slurm_errors(capture, fault=""):
    """The jobs of a healthy capture that Slurm itself recorded wrongly."""
    errors = read_table(DATA / "slurm-errors.tsv")
    return {row["job_id"] for row in errors if row["capture"] == capture.name and fault in row["fault"]}


def wrongly_charged(capture):
    """Those of them of which more than a step is wrong."""
    return slurm_errors(capture) - slurm_errors(capture, "step-")
