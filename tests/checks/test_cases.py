"""Runs each case in cases/CHECK_ID.toml against that check alone. The classes below are the files' format."""

import tomllib
from pathlib import Path

import msgspec
import pytest

from tests.support import ROOT, audited
from tresaudit import schema
from tresaudit.checks.catalogue import load_catalogue
from tresaudit.site.config import CheckSettings

CHECKS = load_catalogue(CheckSettings())


class Case(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    sacct: str
    scontrol: str | None = None
    hostfile: str | None = None
    expect: str | None = None
    config: str | None = None
    stored: str | None = None
    """sacct text that is audited into the store first."""
    options: dict = {}
    """Fields of `Inputs`."""
    rejects: bool = False
    """Whether a row is meant to be unreadable."""


class Fires(Case):
    """It must give an alarm, or else the stated finding."""

    finding: dict = {}
    """Columns that one finding must have."""

    def __post_init__(self):
        assert set(self.finding) <= set(schema.FINDINGS.names)


class Passes(Case):
    """It must give no finding."""

    skipped: bool = False


class CaseFile(msgspec.Struct, forbid_unknown_fields=True):
    fires: list[Fires] = []
    passes: list[Passes] = []
    fires_in: str | None = None
    """No text can feed a check of a live source, so its file names the tests that do."""
    passes_in: str | None = None


FILES = {
    path.stem: msgspec.convert(tomllib.loads(path.read_text()), CaseFile)
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
}


def cases(kind):
    return [
        pytest.param(check_id, case, id=f"{check_id}: {case.name}")
        for check_id, file in FILES.items()
        for case in getattr(file, kind)
    ]


@pytest.fixture
def run_case(write, tmp_path):
    def run_case(check_id, case):
        texts = {"hostfile": case.hostfile, "expect": case.expect, "config": case.config}
        options = {key: write(key, text) for key, text in texts.items() if text is not None}
        options |= {"scontrol": [write("scontrol", case.scontrol)] if case.scontrol is not None else []}
        # The checks of waivers judge what the other checks found.
        options["only"] = None if "waivers" in CHECKS[check_id].manual.needs else check_id
        if case.stored:
            audited(write("stored", case.stored), store=tmp_path / "store", **options)
            options["store"] = tmp_path / "store"
        result = audited(write("sacct", case.sacct), **options, **case.options)
        assert check_id == "unreadable-row" or case.rejects == bool(result["summary"]["rows_rejected"])
        (check,) = (check for check in result["checks"] if check["check_id"] == check_id)
        return check, [finding for finding in result["findings"] if finding["check_id"] == check_id]

    return run_case


@pytest.mark.parametrize(("check_id", "case"), cases("fires"))
def test_fires(run_case, check_id, case):
    check, findings = run_case(check_id, case)
    assert case.finding in [{key: finding[key] for key in case.finding} for finding in findings], check
    assert "severity" in case.finding or check["status"] == "failed"
    assert all(finding["expected"] and finding["expected_from"] and finding["message"] for finding in findings)


@pytest.mark.parametrize(("check_id", "case"), cases("passes"))
def test_passes(run_case, check_id, case):
    check, findings = run_case(check_id, case)
    assert findings == []
    assert check["status"] == ("skipped" if case.skipped else "passed"), check


@pytest.mark.parametrize("check", CHECKS.values(), ids=lambda check: check.id)
def test_every_check_has_a_manual_and_both_kinds_of_case(check):
    assert check.manual.why
    assert check.manual.remedy
    file = FILES[check.id]
    for own, elsewhere in (file.fires, file.fires_in), (file.passes, file.passes_in):
        if not own:
            path, _, test = elsewhere.partition("::")
            assert f"def {test}(" in (ROOT / path).read_text()


def test_a_misspelt_key_is_refused():
    with pytest.raises(msgspec.ValidationError, match="findng"):
        msgspec.convert({"fires": [{"name": "x", "sacct": "", "findng": {}}]}, CaseFile)
