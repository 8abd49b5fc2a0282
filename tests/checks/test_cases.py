"""Runs cases/CHECK_ID.toml. In each, `[[fires]]` must give an alarm or the stated finding, and `[[passes]]` none.

A case has `name` and `sacct`, and may have `scontrol`, `hostfile`, `expect` and `config` (the files' text), `stored`
(sacct text that is audited into the store first) and `options` (fields of `Inputs`). A case that fires may have
`finding`: columns that one finding must have.
"""

import tomllib
from pathlib import Path

import pytest

from tests.support import audited
from tresaudit.checks.catalogue import load_catalogue
from tresaudit.site.config import CheckSettings

FILES = {
    path.stem: tomllib.loads(path.read_text()) for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
}


def cases(kind):
    return [
        pytest.param(check_id, case, id=f"{check_id}: {case['name']}")
        for check_id, file in FILES.items()
        for case in file.get(kind, [])
    ]


@pytest.fixture
def run_case(write, tmp_path):
    def run_case(check_id, case):
        options = {key: write(key, case[key]) for key in ("hostfile", "expect", "config") if key in case}
        options |= {"scontrol": [write("scontrol", case["scontrol"])] if "scontrol" in case else []}
        if "stored" in case:
            audited(write("stored", case["stored"]), store=tmp_path / "store", **options)
            options["store"] = tmp_path / "store"
        result = audited(write("sacct", case["sacct"]), **options, **case.get("options", {}))
        assert check_id == "unreadable-row" or case.get("rejects") or not result["summary"]["rows_rejected"]
        (check,) = (check for check in result["checks"] if check["check_id"] == check_id)
        return check, [finding for finding in result["findings"] if finding["check_id"] == check_id]

    return run_case


@pytest.mark.parametrize(("check_id", "case"), cases("fires"))
def test_fires(run_case, check_id, case):
    check, findings = run_case(check_id, case)
    wanted = case.get("finding", {})
    assert wanted in [{key: finding[key] for key in wanted} for finding in findings], check
    assert "severity" in wanted or check["status"] == "failed"
    assert all(finding["expected"] and finding["expected_from"] and finding["message"] for finding in findings)


@pytest.mark.parametrize(("check_id", "case"), cases("passes"))
def test_passes(run_case, check_id, case):
    check, findings = run_case(check_id, case)
    assert findings == []
    assert check["status"] == ("skipped" if case.get("skipped") else "passed"), check


@pytest.mark.parametrize("check", load_catalogue(CheckSettings()).values(), ids=lambda check: check.id)
def test_every_check_has_a_manual_and_both_kinds_of_case(check):
    assert check.manual.why
    assert check.manual.remedy
    file = FILES[check.id]
    # A check of a live source has no text that can feed it, so its file names the tests that do.
    for kind in "fires", "passes":
        if not file.get(kind):
            path, _, test = file[f"{kind}_in"].partition("::")
            assert f"def {test}(" in (Path(__file__).parents[2] / path).read_text()
