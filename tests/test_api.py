from dataclasses import fields
from datetime import UTC, date, datetime
from functools import partial

import pandas as pd
import pytest

import tresaudit
from tests.support import NEWEST
from tresaudit import schema
from tresaudit.api import Options
from tresaudit.loading.inputs import Inputs

RAW = str(NEWEST / "sacct-raw.txt.zst")


def test_every_public_name_is_there_and_every_option():
    assert all(getattr(tresaudit, name) for name in tresaudit.__all__)
    assert {"files", *Options.__annotations__} == {field.name for field in fields(Inputs)}


def test_records_are_exact_frames():
    records = tresaudit.read_records(RAW, jobs=[48, 157], starttime=date(2026, 1, 1))
    assert list(records.jobs.columns) == schema.JOBS.names
    assert records.jobs["gpus"].tolist() == [1, pd.NA]
    assert records.jobs["db_index"].dtype == "UInt64"
    assert records.steps.set_index("step").loc["0", "alloc_tres"]["gres/gpu"] == 2


def test_an_audit_and_its_store_agree(tmp_path):
    result = tresaudit.run_audit(RAW, store=tmp_path / "store")
    assert (result.summary["jobs"], len(result.jobs)) == (164, 164)
    assert result.checks.set_index("check_id").loc["step-exceeds-job", "status"] == "failed"
    store = tresaudit.open_store(tmp_path / "store")
    assert set(store.findings["finding_id"]) == set(result.findings["finding_id"])
    assert (len(store.steps), len(store.audits)) == (len(result.steps), 1)
    total = store.query('select sum(gpus) as gpus from jobs where "user" = $who', who="bob")["gpus"]
    assert (total.dtype, total[0]) == ("Int64", tresaudit.open_store(tmp_path / "store", user="bob").jobs["gpus"].sum())


def test_trouble_is_raised_or_warned(write, tmp_path):
    with pytest.raises(tresaudit.TresauditError, match="not a store"):
        tresaudit.open_store(tmp_path)
    assert (tresaudit.TresauditError().args, tresaudit.TresauditError("one", 2).args) == ((), ("one", 2))
    with pytest.raises(TypeError, match="users"):
        tresaudit.read_records(RAW, users="bob")
    for name, value in ("starttime", 2025), ("as_of", 1.5), ("threads", -1), ("memory_mib", -512):
        with pytest.raises(tresaudit.TresauditError, match=name):
            tresaudit.read_records(RAW, **{name: value})
    with pytest.raises(tresaudit.TresauditError, match="cpu=two"):
        tresaudit.parse_tres("cpu=two")
    with pytest.warns(tresaudit.RowsMissing, match="line 3"):
        tresaudit.read_records(write("jobs", "JobID|AllocTRES\n1|cpu=1\n2|cpu=?\n"))


def test_widening_takes_strings_and_maps():
    values = ["cpu=2,mem=1.50G", None, "", {"gres/gpu": 4}, [("cpu", 1)]]
    frame = pd.DataFrame({"tres": values}, index=[9, 9, 7, 6, 5])
    wide = tresaudit.widen_tres(frame, "tres", prefix="a_")
    assert list(wide.columns) == ["tres", "a_cpu", "a_gres/gpu", "a_mem"]
    assert wide["a_cpu"].tolist() == [2, pd.NA, pd.NA, 0, 1]
    assert (wide["a_mem"].iloc[0], list(frame.columns)) == (1536, ["tres"])
    with pytest.raises(tresaudit.TresauditError, match="prefix"):
        tresaudit.widen_tres(wide, "tres", prefix="a_")


def test_anonymizing_and_files_that_cannot_be_used(tmp_path):
    result = tresaudit.run_audit(RAW, store=tmp_path / "store", anonymize=True)
    assert set(result.jobs["user"]) == set(tresaudit.open_store(tmp_path / "store", anonymize=True).jobs["user"])
    assert "bob" not in {*result.jobs["user"], *tresaudit.read_records(RAW, anonymize=True).jobs["user"]}
    for options, cause in ({"config": tmp_path / "absent"}, "absent"), ({"store": RAW}, "is a file"):
        with pytest.raises(tresaudit.TresauditError, match=cause):
            tresaudit.run_audit(RAW, **options)


def test_an_open_store_works_out_relative_times_at_each_access(write, tmp_path, monkeypatch):
    days = "".join(f"{day}|COMPLETED" + f"|2025-03-0{day}T01:00:00" * 3 + "\n" for day in (1, 2))
    tresaudit.run_audit(write("jobs", "JobID|State|Submit|Start|End\n" + days), store=tmp_path / "store")
    reader, seen = tresaudit.open_store(tmp_path / "store", endtime="now"), []
    for day in 1, 2:
        monkeypatch.setattr("tresaudit.loading.request._clock", partial(datetime, 2025, 3, day, 1, 0, 1, tzinfo=UTC))
        seen.append(len(reader.jobs))
    assert seen == [1, 2]
