"""Whatever is declared is kept, merged, migrated, hidden and erased. A new column or table needs no new test here."""

import shutil
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.support import DATA, queried, run
from tresaudit import schema
from tresaudit.audit import auditing
from tresaudit.loading.inputs import Inputs
from tresaudit.loading.request import Request
from tresaudit.schema.declaring import COUNT, NUMBER, TEXT, TEXTS, TIME, Merge, Origin, Privacy
from tresaudit.schema.tables import JOBS, STEPS
from tresaudit.sources.listing import Listing
from tresaudit.store import UNKNOWN_DAY, Store, writing
from tresaudit.store.rows import as_parquet
from tresaudit.workspace import Database

SUBMIT = datetime(2025, 3, 1, 7, tzinfo=UTC)
START, END = SUBMIT + timedelta(hours=1), SUBMIT + timedelta(hours=2)
IDENTITY = {"cluster": "lab", "job_id": "7", "job_id_raw": 7, "db_index": 7, "submit_time": SUBMIT}
TIMES = {"start_time": START, "end_time": END, "times_exact": True, "state": "COMPLETED"}
TRES = {"cpus": 7, "req_tres_text": "cpu=7", "alloc_tres_text": "cpu=7"}


def sample(field, n=1):
    values = {TEXT: f"{field.name} {n}", COUNT: 7 * n, NUMBER: n / 2, TIME: SUBMIT + timedelta(seconds=n)}
    return (values | {TEXTS: [f"note {n}"]}).get(field.type)


FULL = {field.name: sample(field) for field in schema.RECORD} | IDENTITY | TIMES | TRES
FULL |= {"user": "alice", "node_list": "n1"}


def night(store, values, kind="sacct"):
    """Audits a job and its step that both have these values."""
    rows = [values | {"line": 1, "step": None}, values | {"line": 2, "step": "0"}]
    listing = Listing(kind, kind, [pa.RecordBatch.from_pylist(rows, schema.RECORD)], END)
    with auditing(Request.of(Inputs()), store, [listing], run_the_checks=False):
        pass


def assert_stored(store, values):
    for table in JOBS, STEPS:
        names = table.names(Origin.SOURCE, Origin.TRES_TEXT)
        (row,) = queried(f"select columns({names}) from {table.name} where job_id = '7'", store=store)
        wanted = values | {"step": "0", "step_name": values["job_name"]}
        assert dict(zip(names, row, strict=True)) == {name: wanted[name] for name in names}


def test_every_column_survives_migration_two_nights_and_a_source_that_lacks_it(tmp_path):
    store = shutil.copytree(DATA / "stores/format-1", tmp_path / "store")
    before = {name: queried(f"from {name} order by all", store=store) for name in ("jobs", "steps")}
    for values, kind in (FULL, "sacct"), (FULL, "sacct"), (IDENTITY | TIMES, "db"):
        night(store, values, kind)
        assert_stored(store, FULL)
    assert {n: queried(f"from {n} where job_id <> '7' order by all", store=store) for n in before} == before
    for name, columns in schema.TABLES.items():
        assert {tuple(parquet.read_schema(file).names) for file in store.glob(f"{name}/*/*")} == {tuple(columns.names)}


def test_no_column_is_left_out_of_the_comparison_of_two_readings(tmp_path):
    """A reading that lacks just one value is not taken for the same, which would lose the value."""
    lacking = [name for name in FULL if name not in (*IDENTITY, *TIMES, "line", "step", "cpus")]

    def listing(leave_out):
        rows = []
        for n, name in enumerate(lacking, 1):
            job = FULL | {"job_id": str(n), "job_id_raw": n, "db_index": n} | ({name: None} if leave_out else {})
            rows += [job | {"line": 2 * n, "step": None}, job | {"line": 2 * n + 1, "step": "0"}]
        return Listing("sacct", "sacct", [pa.RecordBatch.from_pylist(rows, schema.RECORD)], END)

    stored = []
    for leave_out in False, True:
        with auditing(Request.of(Inputs()), tmp_path, [listing(leave_out)], run_the_checks=False):
            stored.append([queried(f"from {name} order by run_id", store=tmp_path) for name in ("jobs", "steps")])
    assert stored[0] == stored[1]


def test_a_later_value_wins_but_that_of_a_running_job_is_not_final(tmp_path):
    latest = {
        f.name: sample(f, 2) for f in schema.RECORD if f.name in JOBS.names(Merge.LATEST) + STEPS.names(Merge.LATEST)
    }
    changed = FULL | latest | IDENTITY | TIMES | TRES | {"node_list": "n2"}
    night(tmp_path / "twice", FULL)
    night(tmp_path / "twice", changed)
    assert_stored(tmp_path / "twice", changed)
    night(tmp_path / "ended", FULL | {"state": "RUNNING", "end_time": None})
    night(tmp_path / "ended", IDENTITY | TIMES)
    not_final = dict.fromkeys(JOBS.names(Merge.WITH_ITS_TIMES) + STEPS.names(Merge.WITH_ITS_TIMES))
    assert_stored(tmp_path / "ended", FULL | not_final | {"elapsed_s": 3600})


@pytest.mark.parametrize("table", schema.STORED.values(), ids=list(schema.STORED))
def test_private_columns_are_hidden_and_erased_and_old_rows_pruned(table, tmp_path):
    night(tmp_path, FULL)
    day = "2025-03-01" if table.by_day else UNKNOWN_DAY
    if table not in (JOBS, STEPS):
        (job,) = Store(tmp_path).read("jobs", "2025-03-01").to_pylist()
        row = {field.name: job.get(field.name, sample(field)) for field in table.arrow}
        with writing(tmp_path) as transaction:
            transaction.put(table.name, day, pa.Table.from_pylist([row], table.arrow))
            transaction.commit()

    def values(**options):
        (row,) = queried(f"from {table.name}", store=tmp_path, **options)
        return dict(zip(table.arrow.names, row, strict=True))

    plain, hidden = values(), values(anonymize=True)
    assert [name for name in plain if plain[name] == hidden[name]] == table.names(Privacy.PUBLIC)
    assert run("prune", "--store", tmp_path, "--user", "alice").returncode == 0
    erased = dict.fromkeys(table.names(Privacy.PERSONAL)) | ({"erased": True} if table is JOBS else {})
    if {"user", "run_id"} & plain.keys():
        erased |= dict.fromkeys(table.names(Privacy.FREE_TEXT, Privacy.CHECK_TEXT), schema.ERASED)
    assert values() == plain | erased
    if table in (JOBS, STEPS):
        night(tmp_path, FULL)
        assert values() == plain | erased
    assert run("prune", "--store", tmp_path, "--before", "2025-04-01").returncode == 0
    assert len(Store(tmp_path).read(table.name, day)) == (0 if table.parent or table.pruned_by else 1)


@pytest.mark.parametrize("table", ["jobs", "steps", "findings"])
def test_both_readers_get_the_times_back_however_far_apart_they_lie(tmp_path, table):
    """A file holds them as differences from the row before."""
    times = [
        datetime(1970, 1, 1, tzinfo=UTC),
        None,
        datetime(9998, 12, 31, 23, 59, 59, 999999, UTC),
        SUBMIT,
        None,
    ] * 500
    names = [column.name for column in schema.TABLES[table] if column.type == TIME]
    rows = pa.Table.from_pylist([dict.fromkeys(names, time) for time in times], schema.TABLES[table])
    (file := tmp_path / "day.parquet").write_bytes(as_parquet(table, rows))
    with Database() as db:
        for read in parquet.read_table(file), db.table("from read_parquet($file)", file=str(file)):
            assert read.select(names).to_pydict() == dict.fromkeys(names, times)
