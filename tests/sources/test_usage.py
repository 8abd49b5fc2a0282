"""What steps used, from each source."""

import json

import pytest

from tests.mariadb import mariadb as mariadb
from tests.sources.reading import records_in
from tests.support import CAMPUS, queried, read_text

USAGE = "cpu_time_s sampled_cpu_time_s max_rss_mib total_rss_mib max_gpu_util total_gpu_util total_gpu_mem_mib energy_j"
STEPS = f"select run_id, step, {USAGE.replace(' ', ', ')} from steps where state <> 'RUNNING' order by all"


def usage_in(fields, values):
    records, listing = records_in(f"JobID|{fields}\n1.0|{values}\n")
    assert not listing.problems
    return {name: value for name in USAGE.split() if (value := records[0][name]) is not None}


@pytest.mark.parametrize("capture", CAMPUS, ids=lambda capture: capture.name)
def test_text_json_and_the_tables_agree(mariadb, capture):
    of_text = queried(STEPS, capture / "sacct-all.psv.zst")
    assert of_text == queried(STEPS, capture / "sacct.json.zst") == queried(STEPS, **mariadb.load(capture).options)
    assert sum(
        cpu_time_s > 1 and total_mib > max_mib for _, _, cpu_time_s, _, max_mib, total_mib, *_ in of_text if max_mib
    )


def test_the_tables_have_gpus_by_number_and_counters_of_64_bits(mariadb):
    dump = mariadb.load(CAMPUS[-1])
    dump.sql(
        f"""update campus_step_table set user_sec = {2**63}, sys_sec = {2**63}, consumed_energy = {2**64 - 2},
        tres_usage_in_tot = '1=2999,2=oops,1004=3145728,1005=150', tres_usage_in_max = '1005=80'"""
    )
    found = {row[2:] for row in queried(STEPS, **dump.options)}
    assert found == {(2.0**64, 2, None, None, 80, 150, 3, None)}


@pytest.mark.parametrize(
    ("fields", "values", "wanted"),
    [
        ("TotalCPU", "01:03.035", {"cpu_time_s": 63.035}),
        ("TotalCPU", "2-01:00:05", {"cpu_time_s": 176405}),
        ("UserCPU|SystemCPU", "01:00:00|00:02.500", {"cpu_time_s": 3602.5}),
        ("MaxRSS", "1.50G", {"max_rss_mib": 1536}),
        ("MaxRSS", "524288", {"max_rss_mib": 0.5}),
        ("ConsumedEnergy", "1.50K", {"energy_j": 1500}),
        ("ConsumedEnergy|ConsumedEnergyRaw", "1.50K|1503", {"energy_j": 1503}),
        ("TRESUsageInMax", "gres/gpumem=1G,gres/gpuutil=90,mem=2M,vmem=9G", {"max_gpu_util": 90, "max_rss_mib": 2}),
        (
            "TRESUsageInTot",
            "cpu=1-00:00:01,energy=7,gres/gpumem=1G,gres/gpuutil=2K,vmem=9G",
            {"sampled_cpu_time_s": 86401, "energy_j": 7, "total_gpu_mem_mib": 1024, "total_gpu_util": 2048},
        ),
        ("TRESUsageInTot", "gres/gpuutil=0.00G,mem=0.25G", {"total_rss_mib": 256}),
        ("TotalCPU|MaxRSS|ConsumedEnergyRaw|TRESUsageInTot", "INVALID|16?|1.8E+19|cpu=,mem=-1,,=", {}),
    ],
)
def test_spellings(fields, values, wanted):
    assert usage_in(fields, values) == wanted


def test_maxima_are_their_own_whether_or_not_the_totals_read_the_same():
    one, two = "gres/gpuutil=40,mem=2M", "gres/gpuutil=70,mem=3M"
    records, _ = records_in(
        f"JobID|TRESUsageInTot|TRESUsageInMax\n1.0|{one}|{one}\n1.1|{two}|{one}\n1.2|{two}|\n1.3||{two}\n"
    )
    assert [(r["max_rss_mib"], r["max_gpu_util"]) for r in records] == [(2, 40), (2, 40), (None, None), (3, 70)]


def test_a_bad_value_costs_no_row_that_must_be_mended():
    records, listing = records_in("JobID|State|TotalCPU|MaxRSS|JobName\n1.0|FAILED|00:01.000|n/a|a|b\n")
    assert [(r["job_name"], r["cpu_time_s"], r["max_rss_mib"]) for r in records] == [("a|b", 1, None)]
    assert not listing.problems


def test_a_bad_value_in_json_costs_only_itself():
    whole = json.loads(read_text(CAMPUS[-1] / "sacct.json.zst"))
    job = whole["jobs"][0]
    job["steps"][0]["time"]["user"] = "soon"
    job["steps"][0]["statistics"]["energy"]["consumed"] = -5000
    records, listing = records_in(json.dumps(whole | {"jobs": [job]}))
    assert (records[1]["cpu_time_s"], records[1]["energy_j"], listing.problems) == (None, 2.0**64 - 5000, [])
    assert records[1]["max_rss_mib"] == 11196 / 1024


def test_durations_keep_their_rows_among_texts_that_are_none():
    texts = ["", "1-02:03:04", "00:61", "05:06.789", "INVALID", "100:00:00"]
    records, _ = records_in("JobID|TotalCPU\n" + "".join(f"1.{step}|{text}\n" for step, text in enumerate(texts)))
    assert [record["cpu_time_s"] for record in records] == [None, 93784, None, 306.789, None, 360000]
