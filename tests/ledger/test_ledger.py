"""What the ledger says that jobs held: on Slurm's own errors, on damaged records and on a person's word."""

import shutil
from collections import Counter

import pyarrow as pa
import pytest

import tresaudit
from tests.billing.kit import amounts, rate
from tests.ledger.kit import CLUSTER, HEADER, UNDERCOUNT, gpus, job_with, record
from tests.store import kit
from tests.support import (
    DATA,
    EVERY_RELEASE,
    FAULTY,
    NEWEST,
    answer,
    audited,
    described,
    queried,
    refusal,
    run,
    slurm_errors,
)
from tresaudit import schema
from tresaudit.store import writing

CHANGED = "select tres, recorded_count, corrected_count, basis from ledger where basis <> 'recorded' order by all"
TIMES = "select recorded_s, corrected_s, basis from ledger where tres = 'cpu' and job_id = '1'"


@pytest.fixture
def ask(write):
    def ask(sql, records, cluster=None, config=None, **options):
        options |= {"scontrol": [write("scontrol", cluster)]} if cluster else {}
        options |= {"config": write("config", config)} if config else {}
        return queried(sql, write("sacct", HEADER + records), **options)

    return ask


HELD = {
    "20.11": {("134", "cpu"): 19, ("134", "gres/gpu"): 38},
    "22.05": {("135", "gres/gpu"): 38},
    "24.11": {("48", "gres/gpu"): 4, ("14", "gres/mps"): 120},
    "26.05": {("137", "gres/gpu"): 36, ("154", "gres/gpu"): 21, ("122", "billing"): 12, ("124", "billing"): 3},
}


@pytest.mark.parametrize("capture", EVERY_RELEASE, ids=lambda capture: capture.name)
def test_slurms_own_errors_are_corrected_and_nothing_else(capture):
    sql = "select job_number(job_id), tres, corrected_count * corrected_s, basis from ledger"
    rows = queried(sql, capture / "sacct-text.psv", scontrol=described(capture)[1::2])
    changed = {job for job, _, _, basis in rows if basis != "recorded"}
    assert changed == slurm_errors(capture) - slurm_errors(capture, "step-")
    held = Counter()
    for job, tres, seconds, _ in rows:
        held[job, tres] += seconds
    wanted = HELD.get(capture.name[:5], {})
    assert {key: held[key] for key in wanted} == wanted
    if capture.name >= "21":
        assert {basis for *_, basis in rows} == {"recorded", "proven"}


@pytest.mark.parametrize(
    ("records", "corrections"),
    [
        pytest.param(job_with(job=1), [(1, 2, "proven")], id="the job alone is off"),
        pytest.param(job_with(batch=3), [], id="the batch step alone is off"),
        pytest.param(job_with(step=4), [], id="a step alone is off"),
        pytest.param(job_with(request=3, extern=None), [], id="the request alone is off"),
        pytest.param(job_with(job=1, extern=1), [(1, 2, "proven")], id="extern repeats the job, and is no witness"),
        pytest.param(job_with(job=1, extern=1, batch=1), [(1, 2, "estimated")], id="two against two"),
        pytest.param(job_with(request=None, batch=None, step=3), [(2, 2, "estimated")], id="one against one"),
        pytest.param(job_with(job=1, step=3), [(1, 2, "estimated")], id="two are off"),
    ],
)
def test_witnesses_are_weighed(ask, records, corrections):
    assert [row[1:] for row in ask(CHANGED, records)] == corrections


def test_a_corrected_count_corrects_billing_through_the_weights(ask):
    assert ask(CHANGED, UNDERCOUNT, CLUSTER) == [("billing", 12, 22, "proven"), ("gres/gpu", 1, 2, "proven")]


def test_without_the_weights_billing_is_the_requests_or_unknown(ask):
    assert ask(CHANGED, UNDERCOUNT)[0] == ("billing", 12, 22, "estimated")
    assert ask(CHANGED, UNDERCOUNT.replace("22,cpu=2", "21,cpu=1"))[0] == ("billing", 12, None, "unknown")


def test_capacity_settles_a_job_on_whole_nodes(ask):
    alloc, request = "billing=72,cpu=32,gres/gpu:a100=2,gres/gpu=4,node=2", "billing=42,cpu=2,gres/gpu=4,node=2"
    whole = record(1, alloc, request, "g1,old1", "sbatch -N2 --exclusive --gres=gpu:2 job.sh")
    assert ask(CHANGED, whole, CLUSTER) == [("billing", 72, 92, "proven"), ("gres/gpu", 4, 6, "proven")]


def test_an_untracked_gpu_is_not_0(ask):
    blind = CLUSTER.replace(",gres/gpu,gres/gpu:a100", "").replace(",GRES/gpu=10", "")
    plain = "billing=2,cpu=2,node=1"
    records = record(1, plain, plain, line="sbatch --gres=gpu:3 job.sh") + record(2, plain, plain, line="sbatch job.sh")
    assert ask(CHANGED, records, blind) == [("gres/gpu", 0, 3, "estimated"), ("gres/gpu", 0, None, "unknown")]


def test_a_lost_allocation_has_its_request_and_no_known_time():
    capture = DATA / "26.05-faulty"
    sql = "select corrected_count, corrected_s, basis from ledger where job_id = '1001' and tres = 'gres/gpu'"
    assert queried(sql, capture / "sacct-text.psv") == [(2, None, "unknown")]


RUNAWAY = record(1, gpus(4), state="RUNNING", end=None, limit="10:00:00")
MONTH = 31 * 86400


@pytest.mark.parametrize(
    ("more", "hours"),
    [
        pytest.param("", 10, id="its limit"),
        pytest.param(record("1.batch", gpus(4), end="01T03"), 3, id="its batch step"),
        pytest.param(record("1.0", gpus(4), end="01T12"), 12, id="a step that ended later"),
        pytest.param(record(2, gpus(1), start="01T05", end="01T06"), 5, id="the next job on its GPUs"),
    ],
)
def test_a_runaway_is_bounded(ask, more, hours):
    assert ask(TIMES, RUNAWAY + more, CLUSTER, as_of="2025-02-01") == [(MONTH, hours * 3600, "estimated")]


def test_totals_show_overcharges_undercharges_and_unknown_runs(ask):
    lost = record(3, "", gpus(8), "", start=None)
    records = RUNAWAY + UNDERCOUNT.replace("1|", "2|", 1).replace("physics", "ml") + lost.replace("physics", "ml")
    rows = ask("usage-by-account", records, as_of="2025-02-01")
    # account, runs, gpu_hours, corrected_gpu_hours, gpu_hours_difference, unknown_runs
    assert [(*row[:3], *row[5:7], row[-1]) for row in rows] == [
        ("physics", 1, 2976, 40, -2936, 0),
        ("ml", 1, 10, 20, 10, 1),
    ]
    days = ask("gpu-hours-per-day", records, as_of="2025-02-01")
    assert [(row[1], *row[5:7]) for row in days[:2]] == [(106, 60, -46), (96, 0, -96)]
    assert ask("usage-by-gpu-type", UNDERCOUNT) == [("a100", 1, 10, 10, 0, 0), (None, 0, 0, 10, 10, 0)]


@pytest.mark.parametrize("hours", [1.5, 1000])
def test_periods_add_up(ask, hours):
    config = f'[[adjust]]\njob = 1\nhours = {hours}\nreason = "log"'
    periods = [("2024-12-01", "2025-01-01T01:00"), ("2025-01-01T01:00", "2025-01-20"), ("2025-01-20", "2025-03-01")]
    records = record(1, gpus(2), end="25T00")
    parts = [ask(TIMES, records, config=config, starttime=start, endtime=end) for start, end in periods]
    assert sum(row[1] for rows in parts for row in rows) == pytest.approx(hours * 3600)


def test_a_waiver_or_a_lower_severity_leaves_the_correction(ask):
    for config in (
        '[[waiver]]\ncheck = "*"\nreason = "known"\nbefore = 2026-01-01',
        'checks.severity.gres-below-request = "info"',
    ):
        assert ("gres/gpu", 1, 2) in [row[:3] for row in ask(CHANGED, UNDERCOUNT, config=config)]


def test_an_adjustment_beats_every_witness_and_is_weighted(ask):
    config = '[[adjust]]\njob = "1"\ntres = "GPU"\ncount = 3\nreason = "It\'s in the log"'
    assert ask(CHANGED, UNDERCOUNT, CLUSTER, config) == [("billing", 12, 32, "manual"), ("gres/gpu", 1, 3, "manual")]
    assert ask("select distinct reason from corrections", UNDERCOUNT, CLUSTER, config) == [("It's in the log",)]
    assert "log" not in str(ask("from ledger", UNDERCOUNT, CLUSTER, config, anonymize=True))


def test_a_type_and_its_total_are_adjusted_together(ask):
    records = record(1, "cpu=2,gres/gpu:A100=2,gres/gpu=2,node=1")
    for tres in "gres/gpu", "gres/gpu:a100":
        config = f'[[adjust]]\njob = 1\ntres = "{tres}"\ncount = 1\nreason = "log"'
        assert ask(CHANGED, records, config=config) == [("gres/gpu", 2, 1, "manual"), ("gres/gpu:A100", 2, 1, "manual")]


def test_a_store_keeps_corrections_and_takes_adjustments_on_reading(write, tmp_path):
    store, sacct = tmp_path / "store", write("sacct", HEADER + UNDERCOUNT)
    audited(sacct, store=store, scontrol=[write("scontrol", CLUSTER)])
    audited(write("next", HEADER + record(2, gpus(1, "billing=12,"), start="02T00", end="02T01")), store=store)
    assert queried(CHANGED, store=store) == [("billing", 12, 22, "proven"), ("gres/gpu", 1, 2, "proven")]
    assert set(tresaudit.open_store(store).ledger.basis) == {"recorded", "proven"}
    config = write("config", '[[adjust]]\njob = 1\ntres = "gres/gpu"\ncount = 4\nreason = "log"')
    assert queried(CHANGED, store=store, config=config) == [("billing", 12, 42, "manual"), ("gres/gpu", 1, 4, "manual")]
    assert queried("select gpus from jobs where job_id = '1'", store=store, config=config) == [(1,)]


def test_an_adjustment_that_matches_nothing_is_reported(write, tmp_path):
    store, sacct = tmp_path / "store", write("sacct", HEADER + UNDERCOUNT)
    config = write("config", "".join(f'[[adjust]]\njob = {job}\nhours = 1\nreason = "log"\n' for job in (1, 7)))
    notes = answer("audit", sacct, "--store", store, "--config", config)["summary"]["notes"]
    assert [note for note in notes if "adjust" in note] == ["[[adjust]] number 2, for job=7, matches no job."]
    for source in ["--from", sacct], ["--store", store, "-S", "2025-01-02"]:
        said = run("query", "usage-by-user", *source, "--config", config).stderr
        assert "job=7, matches no job" in said
        assert "job=1" not in said


@pytest.mark.parametrize("command", [["audit"], ["audit", "--format", "json"], ["query", "usage-by-user", "--from"]])
def test_the_report_of_an_adjustment_names_nobody(write, command):
    selectors = 'user = "alice"\naccount = "alice-lab"\nname = "alice.sh"'
    config = write("config", f'[[adjust]]\n{selectors}\nhours = 1\nreason = "log"')
    done = run(*command, write("sacct", HEADER + UNDERCOUNT), "--config", config, "--anonymize")
    assert "[[adjust]] number 1" in done.stdout + done.stderr
    assert "alice" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("job = 1", "needs `hours`"),
        ("hours = 1", "needs a selector"),
        ("job = 1\ncount = 2", "go together"),
        ('job = 1\ncount = 2\ntres = "gpus"', "is not a TRES"),
        ('job = 1\ncount = 2\ntres = "gres/gpus:a100"', "is not a TRES"),
        ("job = 1\nhours = -1", "hours"),
    ],
)
def test_an_adjustment_that_says_too_little_is_refused(write, keys, cause):
    config = write("config", f'[[adjust]]\nreason = "log"\n{keys}')
    assert cause in refusal("query", "from ledger", "--from", write("sacct", HEADER + UNDERCOUNT), "--config", config)


def test_findings_of_a_released_store_are_unknown_until_audited_again(write, tmp_path):
    store = shutil.copytree(DATA / "stores/format-1", tmp_path / "store")
    flagged = """select distinct job_id from findings
        where hours_at_stake > 0 and severity <> 'info' and resolved_at is null order by 1"""
    unknown = "select distinct job_id from ledger where basis = 'unknown'"
    jobs = queried(flagged, store=store)
    assert sorted(queried(unknown, store=store)) == jobs != []
    audited(write("later", kit.HEADER + kit.job(9001, day=28)), store=store)
    assert sorted(queried(unknown, store=store)) == jobs


@pytest.mark.parametrize("capture", FAULTY, ids=lambda capture: capture.name)
@pytest.mark.parametrize("charge", ["billing * hours", "cpus * hours"])
def test_no_charge_that_they_doubt_is_billed_as_recorded(write, capture, tmp_path, charge):
    store = tmp_path / "store"
    run("audit", capture / "sacct-all.psv.zst", *described(capture), "--store", store)
    options = "--store", store, "--config", write("config", rate(charge))
    right = amounts(*options)
    added_since = {
        job for (job,) in queried("select job_id from findings where check_id = 'time-missing'", store=store)
    }
    with writing(store) as transaction:  # What format 1 has of it.
        for day in transaction.store.days("findings"):
            rows = transaction.store.read("findings", day).to_pylist()
            rows = [row | {"cause_id": None, "doubts": None} for row in rows]
            transaction.put("findings", day, pa.Table.from_pylist(rows, schema.FINDINGS))
        for day in transaction.store.days("corrections"):
            transaction.put("corrections", day, schema.CORRECTIONS.empty_table())
        transaction.commit()
    billed = amounts(*options)
    assert billed.keys() == right.keys()
    assert {amount for job, amount in billed.items() if amount != right[job] and job not in added_since} <= {None}
    assert billed != right


def test_show_has_the_corrected_count_and_how_billing_comes_about(write):
    source = "--from", write("sacct", HEADER + UNDERCOUNT), "--scontrol", write("scontrol", CLUSTER)
    text = " ".join(run("show", 1, *source).stdout.split())
    assert "requested allocated corrected gres/gpu 2 1* 2 " in text
    assert "elapsed=10:00:00" in text
    assert "Billing: cpu 2 x 1 + gres/gpu 2 x 10 = 22" in text


@pytest.mark.parametrize(
    ("billing", "worked"),
    [
        (22, "cpu 2 x 1 + gres/gpu 2 x 10 = 22, if PriorityFlags has no MAX_TRES"),
        (20, "max(cpu 2 x 1, gres/gpu 2 x 10) = 20, if PriorityFlags has MAX_TRES"),
    ],
)
def test_without_the_config_show_has_the_formula_that_fits_the_record(write, billing, worked):
    records = write("sacct", HEADER + record(1, gpus(2, f"billing={billing},")))
    partitions = write("scontrol", CLUSTER.partition("Configuration")[0])
    assert f"Billing: {worked} " in " ".join(run("show", 1, "--from", records, "--scontrol", partitions).stdout.split())


def test_a_component_that_is_billed_for_its_request_is_billed_for_what_it_held(write):
    whole = record("1+0", "billing=11,cpu=16,gres/gpu=4,node=1", "billing=11,cpu=1,gres/gpu=1,node=1")
    source = "--from", write("sacct", HEADER + whole), "--scontrol", write("scontrol", CLUSTER)
    assert amounts(*source) == {"1+0": (16 + 4 * 10) * 10}
    assert [found["bug_id"] for found in answer("findings", *source)] == ["het-job-not-billed"]


@pytest.mark.parametrize(("ordinary_billing", "charged"), [(12, 560), (7, 160)])
def test_before_26_05_a_component_is_rebilled_only_if_other_jobs_bear_the_weights_out(write, ordinary_billing, charged):
    whole = record("1+0", "billing=16,cpu=16,gres/gpu=4,node=1", "billing=1,cpu=1,node=1")
    ordinary = record(3, gpus(1, f"billing={ordinary_billing},"), nodes="g1")
    misbilled = record(4, gpus(1, "billing=5,"), start="02T00", end="02T01", state="REQUEUED")
    requeued = misbilled + misbilled.replace("2024-12-31", "2025-01-02").replace("02T0", "03T0")
    records = write("sacct", HEADER + whole + ordinary + requeued)
    later = write("scontrol", CLUSTER.replace("2024-12-01", "2025-02-01") + "SLURM_VERSION = 24.11.7\n")
    assert amounts("--from", records, "--scontrol", later)["1+0"] == charged


RESIZED = "JobID|Cluster|State|Submit|Start|End|NodeList|ReqTRES|AllocTRES\n"
RESIZED += "1|lab|RESIZING|2025-01-01T00:00:00|2025-01-01T01:00:00|2025-01-01T02:00:00|g1,old1|{0},node=2|{1},node=1\n"
RESIZED += "1|lab|COMPLETED|2025-01-01T02:00:00|2025-01-01T01:00:00|2025-01-01T03:00:00|old1|{0},node=2|{1},node=1\n"


@pytest.mark.parametrize(("asked", "held"), [("cpu=2,gres/gpu=5", 5), ("cpu=2,gres/gpu=2", 6), ("cpu=2", 6)])
def test_without_steps_an_overwritten_allocation_is_at_most_its_request_or_its_nodes(write, asked, held):
    records = write("sacct", RESIZED.format(asked, "cpu=16,gres/gpu=4"))
    scontrol = [write("scontrol", CLUSTER + "SLURM_VERSION = 26.05.3\n")]
    gpu_hours = "select corrected_count, corrected_s / 3600 from ledger where tres = 'gres/gpu' order by run_id"
    assert queried(gpu_hours, records, scontrol=scontrol) == [(held, 1), (4, 1)]
    bugs = queried("select bug_id from findings where check_id = 'runs-overlap'", records, scontrol=scontrol)
    assert bugs == [("resize-to-nodelist-repeats-start",)]
    assert "JobId=$SLURM_JOB_ID NodeList=" in run("ticket", 1, "--from", records, "--scontrol", *scontrol).stdout


def test_the_extern_step_of_a_job_that_shrank_on_typed_and_untyped_nodes_proves_nothing(write):
    extern = "1.extern|lab|COMPLETED|2025-01-01T01:00:00|2025-01-01T01:00:00|2025-01-01T03:00:00|g1,old1||{},node=2\n"
    first, later = RESIZED.format("cpu=2,gres/gpu=2", "cpu=1,gres/gpu=1").rsplit("1|lab", 1)
    records = write("sacct", first + extern.format("cpu=2,gres/gpu=2") + "1|lab" + later)
    bases = "select tres, basis from ledger where state = 'RESIZING' and tres in ('cpu', 'gres/gpu')"
    assert dict(queried(bases, records, scontrol=[write("scontrol", CLUSTER)])) == {
        "cpu": "proven",
        "gres/gpu": "estimated",
    }


def test_a_closed_bill_and_a_statement_count_the_estimated_runs_too(write, tmp_path):
    store, period = ("--store", tmp_path / "store"), ("-S", "2025-01-01", "-E", "2025-02-01")
    run(
        "audit",
        write("sacct", HEADER + record(1, gpus(1, "billing=5,"))),
        "--scontrol",
        write("scontrol", CLUSTER),
        *store,
        *period,
    )
    assert "Estimated: the counts or times of 1 run." in run("bill", *store, *period, "--close").stdout
    run("bill", *store, *period, "-A", "physics", "--html", tmp_path / "physics.html")
    assert "of 1 run are estimated" in (tmp_path / "physics.html").read_text()


def test_a_sites_check_can_end_a_finished_run_earlier(write):
    heading = 'summary = "Its node failed."\nseverity = "error"\ndoubts = "end"\nwhy = "-"\nremedy = "-"'
    select = "select run_id, 'the log' as witness, start_time + interval 2 hours as witness_time from jobs"
    write("checks/node-failed.sql", f"/*\n{heading}\n*/\n{select}")
    options = "--from", write("sacct", HEADER + record(1, gpus(1, "billing=12,")))
    assert amounts(*options, "--config", write("config", 'checks.folder = "checks"')) == {"1": 24}


def test_a_bill_says_that_a_disputed_charge_is_an_estimate_though_it_is_left_as_recorded(write):
    source = (
        "--from",
        write("sacct", HEADER + record(1, gpus(1, "billing=5,"))),
        "--scontrol",
        write("scontrol", CLUSTER),
    )
    (row,) = answer("bill", "--by", "job", *source)
    assert (row["amount"], row["reason"]) == (50, "billing=5 by AllocTRES, against the weights (12).")
    assert "Estimated: the counts or times of 1 run." in run("bill", *source).stdout
    assert "Estimated" not in run("bill", *source[:2]).stdout


def test_show_expects_nothing_of_a_whole_node():
    (job,) = queried("select job_id from jobs where job_name = 'exclusive-gpu'", NEWEST / "sacct-text.psv")
    (shown,) = answer("show", *job, "--from", NEWEST / "sacct-text.psv")
    (cell,) = [cell for cell in shown["cells"] if (cell["record"], cell["tres"]) == ("job", "gres/gpu")]
    assert (cell["count"], cell["expected"], shown["findings"]) == (4, None, [])


def test_the_metrics_have_the_ledger(write, tmp_path):
    run("audit", write("sacct", HEADER + UNDERCOUNT), "--metrics", tmp_path / "audit.prom")
    series = 'tresaudit_corrected_tres_seconds{cluster="lab",direction="up",tres="gres/gpu"} 36000.0'
    assert series in (tmp_path / "audit.prom").read_text().splitlines()


@pytest.mark.parametrize(("config", "added_h"), [("", 0), ('[[adjust]]\njob = 1\nhours = 4\nreason = "log"', -12)])
def test_a_total_that_was_recorded_only_by_type_is_no_undercharge(write, tmp_path, config, added_h):
    jobs = write("sacct", HEADER + record(1, "billing=22,cpu=2,gres/gpu:a100=2,node=1", nodes="g1"))
    options = "--scontrol", write("scontrol", CLUSTER), "--config", write("config", config)
    run("audit", jobs, *options, "--metrics", tmp_path / "audit.prom")
    series = 'tresaudit_corrected_tres_seconds{{cluster="lab",direction="{}",tres="gres/gpu"}} {}'
    wanted = {series.format("up", 0.0), series.format("down", abs(added_h * 3600.0))}
    assert wanted <= set((tmp_path / "audit.prom").read_text().splitlines())
    total = answer("query", "corrected-runs", "--from", jobs, *options)[0]
    assert (total["tres"], total["recorded_hours"], total["hours_difference"]) == ("gres/gpu", 20, added_h)
    assert answer("query", "usage-by-account", "--from", jobs, *options)[0]["gpu_hours_difference"] == added_h


def typed(count, total=None, nodes=1):
    return f"cpu=2,gres/gpu:a100={count},gres/gpu={total or count},node={nodes}"


def test_a_lower_bound_that_the_record_meets_proves_nothing(ask):
    asked = "cpu=1,node=1"
    records = record(1, "cpu=2,node=1", asked) + record("1.extern", asked) + record("1.0", asked)
    assert ask(CHANGED, records) == [("cpu", 2, 1, "estimated")]


def test_a_small_step_does_not_bear_out_a_job_below_its_request(ask):
    records = record(1, gpus(2), gpus(4), line="sbatch --gres=gpu:4 job.sh") + record("1.0", gpus(2))
    assert ask(CHANGED, records) == [("gres/gpu", 2, 2, "estimated")]


@pytest.mark.parametrize(
    ("job", "batch", "corrections"),
    [
        (typed(3), typed(2), [("gres/gpu", 3, 2, "proven"), ("gres/gpu:a100", 3, 2, "estimated")]),
        (typed(4, total=2), typed(2), [("gres/gpu:a100", 4, 2, "estimated")]),
        (typed(2), typed(1), []),
    ],
)
def test_the_only_type_follows_its_total(ask, job, batch, corrections):
    assert ask(CHANGED, record(1, job, gpus(2)) + record("1.batch", batch)) == corrections


@pytest.mark.parametrize(
    ("job", "asked", "step"),
    [
        pytest.param(typed(4, 3, nodes=2), "cpu=2,gres/gpu=4,node=2", None, id="the sum is not the request"),
        pytest.param(typed(2, nodes=2), typed(4, nodes=2), None, id="the request names its type"),
        pytest.param(typed(2, nodes=2), "cpu=2,gres/gpu=4,node=2", typed(4, nodes=2), id="a step is all typed"),
    ],
)
def test_other_faults_are_not_taken_for_the_undercount(ask, job, asked, step):
    records = record(1, job, asked, "g[1-2]", "sbatch -N2 --gpus=4 job.sh")
    records += record("1.0", step, nodes="g[1-2]") if step else ""
    assert ask("select distinct bug_id from findings", records) == [(None,)]
    assert ask("select gpus, alloc_tres['gres/gpu:a100'] from corrected_jobs", records) == [(4, 4)]


def test_one_step_does_not_prove_the_undercount(ask):
    records = record(1, typed(2, nodes=2), "cpu=2,node=2", "g[1-2]") + record("1.0", typed(2, 4, 2), nodes="g[1-2]")
    assert ask(CHANGED, records) == [("gres/gpu", 2, 4, "estimated")]


@pytest.mark.parametrize(
    ("tres", "count", "held"),
    [
        ("gpu", 3, (3, 1)),
        ("gpu:a100", 2, (2, 2)),
        ("gpu:a100", 3, (3, 3)),
        ("gpu:a100", 0, (1, None)),
        ("gpu", 0, (None, None)),
    ],
)
def test_an_adjustment_builds_on_the_corrected_counts(ask, tres, count, held):
    config = f'[[adjust]]\njob = 1\ntres = "{tres}"\ncount = {count}\nreason = "log"'
    sql = "select alloc_tres['gres/gpu'], alloc_tres['gres/gpu:a100'] from corrected_jobs"
    assert ask(sql, UNDERCOUNT, CLUSTER, config) == [held]


def test_hours_given_to_a_job_without_a_start_lead_up_to_its_end(ask):
    lost, config = record(1, "", gpus(2), "", start=None, end="03T02"), '[[adjust]]\njob = 1\nhours = 5\nreason = "log"'
    days = [ask(TIMES, lost, config=config, starttime=f"2025-01-0{n}", endtime=f"2025-01-0{n + 1}") for n in (1, 2, 3)]
    assert [[row[1] / 3600 for row in rows] for rows in days] == [[], [3], [2]]


def test_a_command_line_that_is_not_stored_stays_a_witness(write, tmp_path):
    options = {"store": tmp_path / "store", "config": write("config", "[store]\nsubmit_lines = false")}
    for line in "sbatch --gres=gpu:4 -N1 x.sh", "":
        audited(write("sacct", HEADER + record(1, "cpu=2,node=1", "cpu=2,node=1", line=line)), **options)
        assert queried(CHANGED, **options) == [("gres/gpu", 0, 4, "estimated")]


def test_a_total_adjusted_below_its_types_leaves_them_unknown(ask):
    records = record(1, "cpu=2,gres/gpu:a100=2,gres/gpu:v100=2,gres/gpu=4,node=1")
    total, a_type = (f'[[adjust]]\njob = 1\ntres = "{tres}"\nreason = "log"\n' for tres in ("gpu", "gpu:a100"))
    assert ask(CHANGED, records, config=f"{total}count = 3") == [
        ("gres/gpu", 4, 3, "manual"),
        ("gres/gpu:a100", 2, None, "unknown"),
        ("gres/gpu:v100", 2, None, "unknown"),
    ]
    assert ask(CHANGED, records, config=f"{total}count = 3\n{a_type}count = 1") == [
        ("gres/gpu", 4, 3, "manual"),
        ("gres/gpu:a100", 2, 1, "manual"),
    ]
    assert ask(CHANGED, records, config=f"{total}count = 1\n{a_type}count = 1")[2] == (
        "gres/gpu:v100",
        2,
        None,
        "unknown",
    )


@pytest.mark.parametrize("end", ["01T00", "01T01"])
def test_occupancy_has_the_hours_that_are_adjusted_beyond_a_records_span(ask, end):
    records, config = record(1, gpus(4), end=end), '[[adjust]]\njob = 1\nhours = 5\nreason = "log"'
    sql = "select tres, sum(allocated_hours) from daily_occupancy group by tres order by tres"
    got = ask(sql, records + record(2, "cpu=1,node=1"), config=config, starttime="2025-01-01", endtime="2025-01-03")
    assert got == [("cpu", 20), ("gres/gpu", 20)]


@pytest.mark.parametrize(
    ("records", "count", "billing"),
    [(record(1, gpus(2, "billing=9,")), 2, 9), (UNDERCOUNT, 1, 12), (UNDERCOUNT, 2, 22)],
)
def test_an_adjustment_to_a_count_that_was_billed_needs_no_weights(ask, records, count, billing):
    config = f'[[adjust]]\njob = 1\ntres = "gpu"\ncount = {count}\nreason = "log"'
    assert ask("select corrected_count from ledger where tres = 'billing'", records, config=config) == [(billing,)]


@pytest.mark.parametrize(
    "records", [record(1, "billing=8,cpu=4,node=1", "billing=4,cpu=4,node=1"), record(1, gpus(6), gpus(4))]
)
def test_a_correction_lasts_as_long_as_a_finding_that_cannot_be_checked_again(write, tmp_path, records):
    store, file = tmp_path / "store", write("sacct", HEADER + records)
    audited(file, store=store, scontrol=[write("undated", CLUSTER.replace("Configuration data as of", "#"))])
    corrected = queried(CHANGED, store=store)
    assert [row[2] for row in corrected if row[0] in ("billing", "gres/gpu")][-1] == 4
    audited(file, store=store)
    assert queried(CHANGED, store=store) == corrected


def test_a_gres_in_capitals_is_blamed_on_the_option_that_has_it(ask):
    records = record(1, "cpu=2,node=1", "cpu=2,node=1", line="sbatch --gres=FPGA:2 x.sh")
    assert ask("select expected_from from findings", records) == [("--gres in SubmitLine",)]


@pytest.mark.parametrize("left_out", ["nothing", "Suspended", "Start", "ElapsedRaw"])
def test_a_requeue_after_the_end_costs_nothing_whichever_column_is_missing(write, left_out):
    rows = [
        "JobID|State|Start|End|ElapsedRaw|Suspended|AllocTRES",
        "1|REQUEUED|2025-01-01T08:00:00|2025-01-01T18:01:00|3660|09:00:00|cpu=1",
        "1.batch|FAILED|2025-01-01T08:00:00|2025-01-01T18:00:00|3600|09:00:00|cpu=1",
    ]
    kept = [column for column in zip(*(row.split("|") for row in rows), strict=True) if column[0] != left_out]
    export = write("jobs", "".join("|".join(row) + "\n" for row in zip(*kept, strict=True)))
    assert queried(TIMES, export) == [(3660, 3600, "estimated")]


def test_a_resize_that_is_corrected_keeps_the_suspension_that_only_elapsed_shows(write):
    export = write(
        "jobs",
        "JobID|State|Submit|Start|End|ElapsedRaw|AllocTRES\n"
        "1|RESIZING|2025-01-01T08:00:00|2025-01-01T08:00:00|2025-01-01T09:00:00|3600|cpu=2\n"
        "1|COMPLETED|2025-01-01T09:00:00|2025-01-01T08:00:00|2025-01-01T18:00:00|7200|cpu=1\n",
    )
    assert queried(f"{TIMES} and state = 'COMPLETED'", export) == [(7200, 3600, "proven")]


@pytest.mark.parametrize("steps_end", ["01T10", "01T11"], ids=["with the job", "after its suspension"])
def test_the_end_that_the_store_had_before_a_requeue_stands(write, tmp_path, steps_end):
    store, step = tmp_path / "store", record("1.0", gpus(1), state="CANCELLED", end=steps_end)
    audited(write("ended", HEADER + record(1, gpus(1), state="CANCELLED") + step), store=store)
    requeued = write("requeued", HEADER + record(1, gpus(1), state="REQUEUED", end="01T12") + step)
    for _ in range(2):
        audited(requeued, store=store)
        assert queried(TIMES, store=store) == [(43200, 36000, "estimated")]
    changed = "select bug_id from findings where check_id = 'record-changed'"
    assert queried(changed, store=store) == [("requeue-moves-end",)]


@pytest.mark.parametrize("state", ["REQUEUED", "CANCELLED"], ids=["requeued", "taken out of its scrontab"])
def test_a_job_that_was_cancelled_while_it_waited_and_ended_again_has_no_charge(write, state):
    for_hours = record(1, "", gpus(1), nodes="None assigned", state=state)
    done = run("bill", "--from", write("jobs", HEADER + for_hours.replace("T10:00", "T00:04")))
    assert (done.returncode, "could not be priced" in done.stderr) == (0, False)
    no_nodes = write("no nodes", (HEADER + for_hours).replace("|NodeList", "").replace("|None assigned", ""))
    assert "1 charge that could not be priced" in run("bill", "--from", no_nodes).stderr


@pytest.mark.parametrize("others", ["", record(2, gpus(1))], ids=["alone", "at the end of its export with another"])
def test_a_job_that_outran_its_limit_and_was_requeued_keeps_its_end(write, tmp_path, others):
    ended = record(1, gpus(1), state="TIMEOUT", limit="04:00:00")
    requeued = record(1, gpus(1), state="REQUEUED", limit="04:00:00", end="01T12")
    for records in ended + others, requeued:
        audited(write("jobs", HEADER + records), store=tmp_path / "store")
    assert queried(TIMES, store=tmp_path / "store") == [(43200, 36000, "estimated")]


def test_an_end_that_a_window_cut_is_not_the_one_from_before_a_requeue(write, tmp_path):
    for end in "01T10", "01T12":
        audited(write("jobs", HEADER + record(1, gpus(1), state="REQUEUED", end=end)), store=tmp_path / "store")
    assert queried(TIMES, store=tmp_path / "store") == [(43200, 43200, "recorded")]


def test_a_waiver_of_one_job_covers_an_end_that_a_requeue_moved(ask):
    records = record(1, gpus(1), state="REQUEUED", end="01T12") + record("1.batch", gpus(1), state="FAILED")
    waiver = '[[waiver]]\ncheck = "requeued-after-end"\njob = 1\nreason = "Refunded"\n'
    assert ask("select status from findings where check_id = 'requeued-after-end'", records, config=waiver) == [
        ("waived",)
    ]


def test_a_runaway_that_the_store_saw_running_is_not_free_once_it_is_closed(write, tmp_path):
    store, later = tmp_path / "store", record(2, gpus(1), end="01T12")
    ids, hours = ("1", "1.batch"), '[[adjust]]\njob = "1"\nhours = 2\nreason = "From the log"\n'
    audited(
        write("open", HEADER + "".join(record(id, gpus(1), state="RUNNING", end="") for id in ids) + later), store=store
    )
    closed = write("closed", HEADER + "".join(record(id, gpus(1), end="01T00") for id in ids) + later)
    for _ in range(2):
        audited(closed, store=store)
        assert queried(TIMES, store=store) == [(0, None, "unknown")]
    assert queried(TIMES, store=store, config=write("config", hours)) == [(0, 7200, "manual")]
    audited(write("mended", HEADER + "".join(record(id, gpus(1), end="01T02") for id in ids) + later), store=store)
    assert queried("select status from findings where check_id = 'runaway-closed'", store=store) == [("resolved",)]


@pytest.mark.parametrize(("asked", "amount"), [("", None), ("gres/gpu:a100=2,", 60)])
def test_gpus_that_only_the_request_shows_are_not_priced_as_of_no_type(write, asked, amount):
    jobs = write("jobs", HEADER + record(1, "", gpus(2, asked)))
    by_type = """[[rate]]\nunit = "SU"\ncharge = "(gpus + 2 * tres('gres/gpu:a100')) * hours"\n"""
    untyped = '[[adjust]]\njob = "1"\ntres = "gres/gpu:a100"\ncount = 0\nreason = "An old node"\n'
    for config, wanted in [(by_type, amount), *[(by_type + untyped, 20)] * (not asked)]:
        (row,) = answer("bill", "--from", jobs, "--config", write("config", config), "--by", "job")
        assert row["amount"] == wanted


def test_a_run_without_a_start_is_charged_from_its_first_step(ask):
    records = record(1, gpus(1), state="REQUEUED", start="") + record("1.batch", gpus(1), start="01T04")
    assert ask(TIMES, records) == [(0, 21600, "estimated")]


def test_a_completed_run_without_an_end_stops_at_its_next_run(write):
    export = write(
        "jobs",
        "JobID|Cluster|State|Submit|Start|End|ElapsedRaw|AllocTRES\n"
        "1|lab|COMPLETED|2025-01-01T08:00:00|2025-01-01T08:00:00|Unknown|36000|cpu=1\n"
        "1|lab|FAILED|2025-01-01T09:00:00|2025-01-01T09:00:00|2025-01-01T11:00:00|7200|cpu=1\n",
    )
    assert queried(f"{TIMES} and state = 'COMPLETED'", export) == [(36000, 3600, "estimated")]


def test_a_record_that_was_written_again_smaller_and_without_nodes_has_the_counts_of_its_extern_step(ask):
    job = record(1, "billing=2,cpu=2", "billing=2,cpu=2,node=2", state="RESIZING")
    extern = record("1.extern", "billing=4,cpu=4,node=2", nodes="old[1-2]")
    assert [row[:3] for row in ask(CHANGED, job + extern)] == [("billing", 2, 4), ("cpu", 2, 4), ("node", 0, 2)]


@pytest.mark.parametrize(("asked", "types"), [(1, [("gres/gpu:a100", 0, 1, "estimated")]), (2, [])])
def test_gpus_that_the_record_lacks_have_the_type_of_a_step_that_held_them_all(ask, asked, types):
    records = record(1, "cpu=2,node=1", gpus(asked)) + record("1.0", gpus(1, "gres/gpu:a100=1,"))
    total, *typed = ask(CHANGED, records)
    assert (total[:3], typed) == (("gres/gpu", 0, asked), types)


@pytest.mark.parametrize("state", ["PENDING", "DEADLINE"])
def test_a_wrong_request_gives_no_allocation_to_a_job_that_never_started(ask, state):
    request = gpus(1, "gres/gpu:a100=1,gres/gpu:v100=1,")
    records = record(1, "", request, nodes="None assigned", state=state, start="", end="")
    assert ask("select check_id from findings", records) == [("typed-exceeds-untyped",)]
    assert ask(CHANGED, records) == []


def test_a_type_that_only_a_correction_has_is_recorded_with_0_hours(write):
    jobs = write("jobs", HEADER + record(1, "cpu=2,node=1", gpus(2, "gres/gpu:a100=2,")))
    (row,) = answer("query", "usage-by-gpu-type", "--from", jobs)
    assert (row["gpu_type"], row["gpu_hours"], row["corrected_gpu_hours"]) == ("a100", 0, 20)


def test_an_end_that_arrives_stands_though_the_runaways_finding_is_not_checked_again(write, tmp_path):
    store, next_job = tmp_path / "store", record(2, gpus(1), start="01T05", end="01T06")
    audited(write("open", HEADER + RUNAWAY + next_job), store=store, scontrol=[write("nodes", CLUSTER)])
    assert queried(TIMES, store=store)[0][1:] == (5 * 3600, "estimated")
    unchecked = write("config", '[checks]\ndisable = ["node-over-capacity"]')
    audited(write("ended", HEADER + record(1, gpus(4), end="01T08")), store=store, config=unchecked)
    assert queried(TIMES, store=store) == [(8 * 3600, 8 * 3600, "recorded")]


def test_a_lost_gpu_has_the_type_of_its_request_and_not_also_that_of_a_step(ask):
    records = record(1, "cpu=2,node=1", gpus(1, "gres/gpu:a100=1,")) + record("1.0", gpus(1, "gres/gpu:v100=1,"))
    assert [row[0] for row in ask(CHANGED, records)] == ["gres/gpu", "gres/gpu:a100"]


@pytest.mark.parametrize(("first_gpus", "bug"), [(1, "requeue-keeps-billing"), (2, None)])
@pytest.mark.parametrize("options", [{}, {"starttime": "2025-01-01T01:30"}], ids=["both runs", "the later run"])
def test_a_requeued_job_has_kept_its_billing_only_if_that_was_right_before(ask, first_gpus, bug, options):
    first = record(1, gpus(first_gpus, "billing=12,"), state="REQUEUED", end="01T01")
    later = record(1, gpus(2, "billing=12,"), start="01T02").replace("2024-12-31T23:59:59", "2025-01-01T01:00:00")
    bugs = "select distinct bug_id from findings where tres = 'billing'"
    assert ask(bugs, first + later, CLUSTER, **options) == [(bug,)]


def test_the_days_count_an_unknown_run_that_has_no_times(write):
    jobs = write("jobs", HEADER + record(1, "", gpus(2), "", start=None, end="03T02") + record(2, gpus(1)))
    days = answer("query", "gpu-hours-per-day", "--from", jobs)
    assert [(day["day"], day["unknown_runs"]) for day in days] == [("2025-01-01", 0), ("2025-01-03", 1)]
    assert answer("query", "usage-by-account", "--from", jobs)[0]["unknown_runs"] == 1


@pytest.mark.parametrize(("weight", "billing"), [(10, 24), (0, 4)], ids=["GPUs are billed", "GPUs are free"])
def test_billing_stays_as_it_was_weighed_when_a_later_audit_lacks_the_weights(write, tmp_path, weight, billing):
    recorded = f"billing={4 + weight},cpu=2,gres/gpu:a100=1,gres/gpu=1,node=2"
    step = record("1.0", "cpu=2,gres/gpu=2,node=2", nodes="g1,old1")
    file = write("jobs", HEADER + record(1, recorded, "cpu=1,gres/gpu=2,node=2", "g1,old1") + step)
    undated = CLUSTER.partition("Configuration")[0].replace("CPU=1,GRES/gpu=10", f"CPU=2,GRES/gpu={weight}")
    for descriptions in [write("undated", undated)], []:
        audited(file, store=tmp_path / "store", scontrol=descriptions)
        held = "select tres, corrected_count from ledger where tres in ('billing', 'gres/gpu') order by tres"
        assert queried(held, store=tmp_path / "store") == [("billing", billing), ("gres/gpu", 2)]


def test_a_request_without_the_dear_type_does_not_lower_the_billing_of_more_gpus(write, tmp_path):
    recorded = "billing=14,cpu=2,gres/gpu:a100=1,gres/gpu=1,node=2"
    records = HEADER + record(1, recorded, "billing=10,cpu=2,gres/gpu=2,node=2", "g1,old1")
    billing, store = "select corrected_count from ledger where tres = 'billing'", tmp_path / "store"
    assert queried(billing, write("jobs", records)) == [(None,)]

    weights = CLUSTER.partition("Configuration")[0].replace("GRES/gpu=10", "GRES/gpu=4,GRES/gpu:a100=8")
    audited(write("jobs", records), store=store, scontrol=[write("undated", weights)])
    audited(write("jobs", records + record("1.0", "cpu=2,gres/gpu=2,node=2", nodes="g1,old1")), store=store)
    assert queried(billing, store=store) == [(18,)]


@pytest.mark.parametrize("option", ["--exclusive=topo -n32", "--exclusive"], ids=["its block", "Flags=explicit"])
def test_a_job_with_all_cpus_and_only_some_gpus_of_a_type_is_not_given_all_gpus(write, option):
    line, held = f"sbatch -N2 {option} --gres=gpu:1 job.sh", "cpu=32,gres/gpu:a100=1,gres/gpu={},node=2".format
    records = record(1, held(1), "cpu=2,gres/gpu=2,node=2", "g1,old1", line) + record("1.0", held(2), nodes="g1,old1")
    gpus_held = "select corrected_count from ledger where tres = 'gres/gpu'"
    assert queried(gpus_held, write("jobs", HEADER + records), scontrol=[write("cluster", CLUSTER)]) == [(2,)]


@pytest.mark.parametrize("next_start", ["1740852000", "Unknown"])
def test_a_requeued_run_whose_end_was_lost_is_not_charged_for_the_wait(write, next_start):
    rows = f"""JobID|Cluster|State|Submit|Start|End|Timelimit|AllocTRES
1|lab|RUNNING|1740816000|1740816000|Unknown|12:00:00|cpu=1
1|lab|{"PENDING" if next_start == "Unknown" else "RUNNING"}|1740819600|{next_start}|Unknown|UNLIMITED|cpu=1
2|lab|COMPLETED|1740900000|1740900000|1740903600|12:00:00|cpu=1
"""
    sql = "select elapsed_s from corrected_jobs order by submit_time limit 1"
    assert queried(sql, write("jobs", rows)) == [(3600,)]
