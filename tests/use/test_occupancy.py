"""Events, and how full a cluster was."""

import json
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise

import pytest

from tests.mariadb import mariadb as mariadb
from tests.report.pages import published, text_of
from tests.support import CAMPUS, answer, audited, described, queried, read_text, refusal, run

JOBS = """JobID|Cluster|State|Submit|Start|End|Elapsed|Suspended|AllocTRES
1|lab|COMPLETED|2025-03-01T12:00:00|2025-03-01T12:00:00|2025-03-02T12:00:00|18:00:00|06:00:00|cpu=4,gres/gpu:a100=2,gres/gpu=2
"""
HEADER = "Cluster|NodeName|TimeStart|TimeEnd|State|TRES\n"
REGISTERED = "lab||2025-01-01T00:00:00|Unknown||cpu=16,gres/gpu:a100=4,gres/gpu:v100=4,gres/gpu=8\n"
NODE = "cpu=8,gres/gpu:v100=4,gres/gpu=4\n"
DESCRIBED_NODE = "NodeName=n1 CPUTot=16 RealMemory=64000 ThreadsPerCore=1 Gres=gpu:a100:8\n"
TWO_DAYS = ["-S", "2025-03-01", "-E", "2025-03-03"]
HOURS = ("capacity_hours", "down_hours", "planned_down_hours", "allocated_hours")
EVENTS = "select cluster, node, kind, start_time, end_time, tres from events order by start_time"


def hours(*options):
    return {row["tres"]: tuple(row[name] for name in HOURS) for row in answer("query", "occupancy", *options)}


@pytest.mark.parametrize("capture", CAMPUS, ids=lambda capture: capture.name)
def test_capacity_down_time_and_allocation_are_sreports(capture, mariadb):
    events, dump = capture / "sacctmgr-event.psv", mariadb.load(capture)
    assert queried(EVENTS, **dump.options) == queried(EVENTS, capture / "sacct-text.psv", sacctmgr=[events]) != []
    options = ["--from", capture / "sacct-text.psv", "--sacctmgr", events, *described(capture)]
    got = hours(*options, "-S", "2026-12-26T10:00", "-E", "2026-12-26T11:00")
    lines = [line.split("|") for line in read_text(capture / "sreport-cluster.psv").splitlines()[5:]]
    sreport = {tres: [int(cells[place]) for place in (-1, 1, 2, 0)] for _, tres, *cells in lines}
    for tres in "gres/gpu", "gres/gpu:l4", "gres/shard":
        assert [figure * 3600 for figure in got[tres]] == pytest.approx(sreport[tres])
    # Slurm registers none of this type, and sreport takes what was allocated for its capacity.
    capacity, down, _, allocated = got["gres/gpu:h200"]
    assert (capacity, down) == (pytest.approx(got["gres/gpu"][0] * 8 / 10), None)
    assert allocated * 3600 == pytest.approx(sreport["gres/gpu:h200"][3])


@pytest.mark.parametrize("was_read_in_time", [True, False])
def test_down_time_that_was_purged_before_it_was_read_is_null(mariadb, tmp_path, was_read_in_time):
    dump, store = mariadb.load(CAMPUS[-1]), tmp_path / "store"
    hour = ["--store", store, "-S", "2026-12-26T10:00", "-E", "2026-12-26T11:00"]
    if was_read_in_time:
        audited(**dump.options, store=store)
    dump.sql("delete from campus_event_table where time_end > 0")
    audited(**dump.options, store=store)
    capacity, down, planned_down, _ = hours(*hour)["cpu"]
    assert capacity > 0
    assert (down, planned_down) == ((pytest.approx(600 / 3600), 0) if was_read_in_time else (None, None))


def test_down_time_from_before_the_first_live_read_is_null_until_that_time_is_read(mariadb, tmp_path):
    capture, store = CAMPUS[-1], tmp_path / "store"
    dump, hour = mariadb.load(capture), ["--store", store, "-S", "2026-12-26T10:00", "-E", "2026-12-26T11:00"]
    audited(capture / "sacct-text.psv", store=store)
    down = []
    for start in f"uts{dump.taken - 1}", "2026-12-26", f"uts{dump.taken - 1}":
        audited(**dump.options | {"starttime": start}, store=store)
        down.append(hours(*hour)["cpu"][1])
    assert down == [None, pytest.approx(600 / 3600), pytest.approx(600 / 3600)]


@pytest.fixture
def december(mariadb):
    """A cluster that is registered on the 1st, and has a CPU down for 12 hours on the 5th, the 15th and the 25th."""
    dump = mariadb.load(CAMPUS[-1])
    first = int(datetime(2026, 12, 1, tzinfo=UTC).timestamp())
    starts = (first + (day - 1) * 86400 + 3600 for day in (5, 15, 25))
    outages = ", ".join(f"({start}, {start + 43200}, 'n1', 1, '1=1')" for start in starts)
    dump.sql(
        f"""set sql_mode = ''; delete from campus_event_table;
        insert into campus_event_table (time_start, time_end, node_name, state, tres)
        values ({first}, 0, '', 0, '1=16'), {outages};
        update campus_job_table set time_submit = {first}, time_eligible = {first}, time_start = {first}
        where id_job = 1"""
    )
    return dump


def down_hours(store):
    sql = "select down_hours from daily_occupancy where tres = 'cpu' and day(day) in (2, 5, 15, 25) order by day"
    return [down for (down,) in queried(sql, store=store, starttime="2026-12-01", endtime="2026-12-27")]


@pytest.mark.parametrize("has_a_night", [True, False])
def test_merged_slices_have_the_down_time_that_any_of_them_read(december, write, tmp_path, has_a_night):
    store, slices = tmp_path / "store", [tmp_path / "first", tmp_path / "second"]
    if has_a_night:
        audited(**december.options | {"starttime": "2026-12-20"}, store=store)
        before = queried("from events order by all", store=store)
        audited(write("jobs", JOBS.replace("1|lab", "9999|campus")), store=store)
        assert queried("from events order by all", store=store) == before
    for path, (start, end) in zip(slices, pairwise(["2026-11-20", "2026-12-20", "2026-12-27"]), strict=True):
        run("audit", "--db", december.url, "-S", start, "-E", end, "--as-slice", "--store", path)
    run("merge", "--store", store, *slices)
    assert down_hours(store) == [0, 12, 12, 12]


@pytest.mark.filterwarnings("ignore:.*does not cover")
@pytest.mark.parametrize(("order", "down"), [(1, [0, 12, None, 12]), (-1, [None, None, None, 12])])
def test_down_time_between_a_saved_listing_and_a_live_read_is_null(december, write, tmp_path, order, down):
    events = HEADER + "campus||2026-12-01T00:00:00|Unknown||cpu=16\n"
    events += "campus|n1|2026-12-05T01:00:00|2026-12-05T13:00:00|DOWN|cpu=1\n"
    jobs = write("jobs", JOBS.replace("1|lab", "9999|campus"))
    saved = partial(audited, jobs, sacctmgr=[write("events", events)], as_of="2026-12-10")
    live = partial(audited, **december.options | {"starttime": "2026-12-20"})
    for audit in [saved, live][::order]:
        audit(store=tmp_path / "store")
    assert down_hours(tmp_path / "store") == down


def test_down_time_after_the_last_listing_is_null(write, tmp_path):
    store, events = tmp_path / "store", write("events", HEADER + REGISTERED)
    audited(write("jobs", JOBS), sacctmgr=[events], as_of="2025-03-02T12:00:00", store=store)
    sql = "select capacity_hours, down_hours from daily_occupancy where tres = 'cpu' order by day"
    for end, down in ("2025-03-02T12:00:00", [(384, 0), (192, 0)]), ("2025-03-03", [(384, 0), (384, None)]):
        done = run("query", sql, "--store", store, "-S", "2025-03-01", "-E", end, "--format", "json")
        assert [tuple(row.values()) for row in json.loads(done.stdout)] == down


def test_a_listing_without_cluster_does_not_double_one_with_it(write, tmp_path):
    store, events = (
        tmp_path / "store",
        HEADER + REGISTERED + f"lab|n1|2025-03-01T00:00:00|2025-03-01T02:00:00|DOWN|{NODE}",
    )
    for text in events, events.replace("Cluster|", "").replace("lab|", ""):
        audited(write("jobs", JOBS), sacctmgr=[write("events", text)], store=store)
    assert hours("--store", store, *TWO_DAYS)["cpu"][:2] == (16 * 48, 16)


@pytest.mark.parametrize("is_stored", [False, True], ids=["file", "store"])
@pytest.mark.parametrize(
    ("option", "text"),
    [("--sacctmgr", (HEADER + REGISTERED).replace("Cluster|", "").replace("lab|", "")), ("--scontrol", DESCRIBED_NODE)],
    ids=["events", "description"],
)
def test_capacity_of_no_named_cluster_is_not_lent_to_that_of_a_selected_job(write, tmp_path, is_stored, option, text):
    jobs = write("jobs", JOBS + JOBS.splitlines(True)[1].replace("1|lab", "2|other"))
    if is_stored:
        audited(jobs, store=tmp_path / "store")
    options = [*(["--store", tmp_path / "store"] if is_stored else ["--from", jobs]), option, write("site", text)]
    assert hours(*options, *TWO_DAYS, "-j", "2")["cpu"][0] is None
    assert hours(*options, *TWO_DAYS, "-M", "lab")["cpu"][0] == 16 * 48


def test_days_types_and_kinds_of_down_time(write):
    events = HEADER + (
        "lab||2025-01-01T00:00:00|2025-03-02T00:00:00||cpu=8,gres/gpu:a100=4,gres/gpu=4\n"
        + REGISTERED.replace("01-01", "03-02")
        + f"lab|v1|2025-03-02T01:00:00|2025-03-02T02:00:00|DRAIN*|{NODE}"
        + f"lab|v1|2025-03-02T22:00:00|Unknown|IDLE~|{NODE}"
        + "lab||2025-03-02T05:00:00|2025-03-02T06:00:00|DOWN|cpu=16,gres/gpu=8\n"
        + REGISTERED.replace("lab", "other")
    )
    options = ["--from", write("jobs", JOBS), "--sacctmgr", write("events", events), *TWO_DAYS]
    assert hours(*options, "--anonymize") == {
        "gres/gpu": (288, 4, 8, 48),
        "gres/gpu:a100": (192, 0, 0, 48),
        "gres/gpu:v100": (96, 4, 8, 0),
        "cpu": (576, 8, 16, 72),
    }
    days = answer("query", "occupancy-per-day", *options, "--param", "tres=GPU")
    assert [(row["day"], row["share"]) for row in days] == [("2025-03-01", 24 / 96), ("2025-03-02", 24 / 192)]


@pytest.mark.parametrize("period", [[], ["-S", "2025-03-01"]], ids=str)
def test_the_period_is_the_clusters_whatever_is_selected(write, tmp_path, period):
    header, row = JOBS.splitlines(keepends=True)
    events, store = write("events", HEADER + REGISTERED), tmp_path / "store"
    files = []
    for number, (account, days) in enumerate([("early", "01 02"), ("middle", "04 05"), ("late", "10 11")], 1):
        first, last = days.split()
        moved = row[1:].replace("03-02", f"03-{last}").replace("03-01", f"03-{first}")
        files += ["--from", write(account, f"Account|{header}{account}|{number}{moved}")]
        audited(files[-1], store=store, sacctmgr=[events])
    capacity = 8 * (10.5 if period else 9) * 24
    for source in ["--store", store], ["--store", store, "--anonymize"], [*files, "--sacctmgr", events]:
        assert hours(*source, *period, "-A", "middle")["gres/gpu"] == (capacity, 0, 0, 48)


def test_the_report_and_the_metrics_count_no_days_before_a_clusters_records_as_idle(write, tmp_path):
    def full(number, cluster, first, last):
        start, end = (f"2025-03-{day:02}T00:00:00" for day in (first, last))
        return f"{number}|{cluster}|COMPLETED|{start}|{start}|{end}|gres/gpu=8\n"

    rows = full(1, "old", 1, 2) + full(2, "old", 2, 20) + full(1, "new", 17, 18) + full(2, "new", 18, 20)
    file = write("jobs", "JobID|Cluster|State|Submit|Start|End|AllocTRES\n" + rows)
    events = write(
        "events", HEADER + "".join(f"{name}||2025-01-01T00:00:00|Unknown||gres/gpu=8\n" for name in ("old", "new"))
    )
    page = published(file, store=tmp_path / "store", metrics=tmp_path / "metrics", sacctmgr=[events])
    assert "new gres/gpu 100% 384 384" in text_of(page, "by-capacity")
    assert 'tresaudit_occupancy_ratio{cluster="new",tres="gres/gpu"} 1.0' in (tmp_path / "metrics").read_text()


def test_events_are_read_with_the_time_format_that_their_refusal_asks_for(write):
    events = HEADER + REGISTERED + f"lab|v1|02/03/2025 01:00|02/03/2025 03:00|DOWN|{NODE}"
    options = ["--from", write("jobs", JOBS), "--sacctmgr", write("events", events), *TWO_DAYS]
    assert "--time-format" in refusal("query", "occupancy", *options)
    assert hours(*options, "--time-format", "%d/%m/%Y %H:%M")["gres/gpu"] == (384, 8, 0, 48)


@pytest.mark.parametrize(("down", "later"), [("02/03/2025", "25/03/2025"), ("03/02/2025", "03/25/2025")])
def test_any_event_settles_whether_the_day_comes_first(write, down, later):
    events = "".join(f"lab|v1|{day} 01:00:00|{day} 03:00:00|DOWN|{NODE}" for day in (down, later))
    options = ["--from", write("jobs", JOBS), "--sacctmgr", write("events", HEADER + REGISTERED + events), *TWO_DAYS]
    assert hours(*options)["gres/gpu"] == (384, 8, 0, 48)


def test_capacity_that_is_not_known_throughout_is_null(write):
    options = ["--from", write("jobs", JOBS), *TWO_DAYS]
    late = ["--sacctmgr", write("events", HEADER + REGISTERED.replace("01-01", "03-02"))]
    assert hours(*options)["gres/gpu"] == hours(*options, *late)["gres/gpu"] == (None, None, None, 48)
    assert hours(*options, *late, "--hostfile", write("hosts", "a1 slots=4\n"))["gres/gpu"] == (288, None, None, 48)


def test_an_allocation_that_is_not_known_is_null(write):
    jobs = write("jobs", "JobID|Start|End|NCPUS\n1|2025-03-01T12:00:00|2025-03-01T13:00:00|2\n")
    got = hours("--from", jobs, "--sacctmgr", write("events", HEADER + REGISTERED), *TWO_DAYS)
    assert [got[tres][-1] for tres in ("cpu", "gres/gpu", "gres/gpu:a100")] == [2, None, None]


def test_the_store_keeps_events_and_an_old_listing_opens_none_again(write, tmp_path):
    store, jobs = tmp_path / "store", write("jobs", JOBS)
    opened = f"lab|v1|2025-03-02T00:00:00|Unknown|DOWN|{NODE}"
    listings = [opened, opened.replace("Unknown", "2025-03-02T01:00:00"), opened, ""]
    down = []
    for listing in listings:
        audited(jobs, store=store, sacctmgr=[write("events", HEADER + REGISTERED + listing)])
        down.append(hours("--store", store, *TWO_DAYS)["gres/gpu"][1])
    assert down == [96, 4, 4, 4]


def test_an_open_event_that_is_no_longer_listed_ends_when_it_was_last_seen(write, tmp_path):
    store, jobs = tmp_path / "store", write("jobs", JOBS)
    for listing, now in (f"lab|v1|2025-03-02T12:00:00|Unknown|DOWN|{NODE}", "2025-03-02T14:00"), ("", "2025-03-09"):
        audited(jobs, store=store, sacctmgr=[write("events", HEADER + REGISTERED + listing)], as_of=now)
    assert hours("--store", store, *TWO_DAYS)["gres/gpu"][1] == 8


def test_a_gap_in_the_store_is_not_silently_idle(write, tmp_path):
    store, events = tmp_path / "store", write("events", HEADER + REGISTERED)
    audited(write("march", JOBS), store=store, sacctmgr=[events])
    audited(write("may", JOBS.replace("-03-", "-05-")), store=store)
    assert "does not cover lab from 2025-03-02" in run("query", "occupancy", "--store", store).stderr


def test_the_report_of_a_young_store_counts_only_its_days(write, tmp_path):
    later = JOBS.splitlines()[1].replace("1|", "2|", 1).replace("03-02", "03-03").replace("03-01", "03-02")
    page = published(
        write("jobs", f"{JOBS}{later}\n"), store=tmp_path / "store", sacctmgr=[write("events", HEADER + REGISTERED)]
    )
    assert "gres/gpu 25% 48 192 0 events 2025-03-02 12:00 to 2025-03-03 12:00" in text_of(page, "by-capacity")


@pytest.mark.parametrize(
    ("listing", "cause"),
    [
        (
            "Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User\nlab|n1|2025-03-01T00:00:00|Unknown|DOWN|fan|root",
            "TRES",
        ),
        (HEADER + REGISTERED.replace("2025-01-01T00:00:00", "soon"), "'soon' is not a time"),
        (HEADER + REGISTERED.replace("Unknown", ""), "TimeEnd is empty"),
        (HEADER + REGISTERED.replace("cpu=16", "cpu"), "'cpu' is not NAME=COUNT"),
    ],
)
def test_a_listing_that_cannot_be_used_is_refused(write, listing, cause):
    assert cause in refusal("query", "occupancy", "--from", write("jobs", JOBS), "--sacctmgr", write("events", listing))


@pytest.mark.parametrize("name", ["mps", "shard"])
def test_the_types_of_a_shared_gpu_are_counted(write, name):
    jobs, events = (text.replace("gres/gpu", f"gres/{name}") for text in (JOBS, HEADER + REGISTERED))
    got = hours("--from", write("jobs", jobs), "--sacctmgr", write("events", events), *TWO_DAYS)
    assert got[f"gres/{name}:a100"] == (192, 0, 0, 48)


def test_a_description_gives_no_capacity_from_before_the_events_have_a_type(write):
    events = HEADER + "lab||2025-01-01T00:00:00|2025-03-02T00:00:00||cpu=8,gres/gpu:a100=4,gres/gpu=4\n"
    nodes = "".join(f"NodeName={x} CPUTot=8 RealMemory=1 ThreadsPerCore=1 Gres=gpu:{x}:4\n" for x in ("a100", "v100"))
    options = ["--from", write("jobs", JOBS), "--scontrol", write("nodes", nodes), *TWO_DAYS]
    events = write("events", events + REGISTERED.replace("01-01", "03-02"))
    assert hours(*options, "--sacctmgr", events)["gres/gpu:v100"] == (96, 0, 0, 0)


def full_days(first, last):
    """All eight GPUs are held on these days of March."""
    rows = (
        f"{day}|lab|COMPLETED|2025-03-{day:02}T00:00:00|2025-03-{day:02}T00:00:00|2025-03-{day + 1:02}T00:00:00"
        "|1-00:00:00|00:00:00|cpu=4,gres/gpu=8\n"
        for day in range(first, last + 1)
    )
    return JOBS.splitlines(keepends=True)[0] + "".join(rows)


def test_the_time_between_an_export_and_its_audit_is_not_idle(write, tmp_path):
    jobs, events = write("jobs", full_days(1, 9)), write("events", HEADER + REGISTERED)
    period = {"starttime": "2025-03-01", "endtime": "2025-03-10"}
    page = published(jobs, store=tmp_path / "store", sacctmgr=[events], as_of="2025-03-25", **period)
    assert "100%" in text_of(page, "occupancy")
    assert "do not cover" not in text_of(page, "verdict")
    for source in ["--store", tmp_path / "store"], ["--from", jobs, "--sacctmgr", events, "--as-of", "2025-03-25"]:
        assert hours(*source)["gres/gpu"] == (8 * 24 * 8, 0, 0, 8 * 24 * 8)


@pytest.mark.parametrize(("resumed", "gap"), [(6, None), (12, "lab from 2025-03-06 00:00 to 2025-03-13 00:00")])
def test_the_report_of_the_recent_state_names_days_that_were_never_read(write, tmp_path, resumed, gap):
    published(write("first", full_days(1, 5)), store=tmp_path / "store")
    verdict = text_of(published(write("second", full_days(resumed, 20)), store=tmp_path / "store"), "verdict")
    assert f"the records do not cover {gap}." in verdict if gap else "do not cover" not in verdict


TWO_NODES = "".join(f"NodeName={x} CPUTot=8 RealMemory=1 ThreadsPerCore=1 Gres=gpu:{x}:4\n" for x in ("a100", "v100"))


def test_the_time_after_as_of_is_not_idle(write):
    options = ["--from", write("jobs", full_days(1, 9)), "--scontrol", write("nodes", TWO_NODES)]
    found = hours(*options, "--as-of", "2025-03-10", "-S", "this-month", "-E", "2025-04-01")
    assert found["gres/gpu"] == (9 * 24 * 8, None, None, 9 * 24 * 8)


def test_a_type_that_was_tracked_only_later_is_not_shown_as_idle(write):
    config = "Configuration data as of 2025-06-01T00:00:00\nAccountingStorageTRES = cpu,gres/gpu,gres/gpu:v100\n"
    found = hours("--from", write("jobs", full_days(1, 2)), "--scontrol", write("nodes", TWO_NODES + config), *TWO_DAYS)
    assert found.keys() == {"cpu", "gres/gpu"}


@pytest.mark.parametrize(("selected", "capacity"), [([], None), (["-M", "lab"], 384)])
def test_nodes_of_no_named_cluster_are_not_counted_for_each_of_two(write, selected, capacity):
    jobs = write("jobs", JOBS + JOBS.splitlines(keepends=True)[1].replace("lab", "other"))
    assert (
        hours("--from", jobs, "--scontrol", write("nodes", TWO_NODES), *TWO_DAYS, *selected)["gres/gpu"][0] == capacity
    )


def test_elapsed_stands_in_for_start(write):
    jobs = write("jobs", "JobID|Cluster|End|Elapsed|AllocTRES\n1|lab|2025-03-02T12:00:00|1-00:00:00|gres/gpu=2\n")
    got = hours("--from", jobs, "--sacctmgr", write("events", HEADER + REGISTERED), *TWO_DAYS)
    assert got["gres/gpu"] == (384, 0, 0, 48)


def test_without_start_a_node_that_the_hostfile_lacks_is_noticed_and_no_elapsed_is_too_long(write):
    rows = "1|2025-03-02T12:00:00|86400|n2|gres/gpu=2\n2|2025-03-02T12:00:00|9999999999999|n1|gres/gpu=1\n"
    jobs = write("jobs", "JobID|End|ElapsedRaw|NodeList|AllocTRES\n" + rows)
    assert hours("--from", jobs, "--hostfile", write("hosts", "n1 slots=4"), *TWO_DAYS)["gres/gpu"][0] is None
