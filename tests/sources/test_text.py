import bz2
import csv
import gzip
import io
import re
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from tests.sources.reading import records_in, records_of
from tests.support import NEWEST, audited, queried, read_text
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.sources.text import blocks, framing, mending

HEADER = ["JobID", "JobName", "State", "Start", "Elapsed", "NodeList", "ReqTRES", "AllocTRES"]
ROWS = [
    [
        "7",
        "café",
        "CANCELLED by 5",
        "2025-03-01T08:00:00",
        "1-01:00:00",
        "n[1,3]",
        "cpu=2,gres/gpu=3",
        "cpu=2,gres/gpu=3,mem=1.50G",
    ],
    ["7.batch", "batch", "CANCELLED", "2025-03-01T08:00:00", "01:00:00", "n1", "", "cpu=1,gres/gpu=2"],
    ["8_[1,3-9%2]", "b", "PENDING", "Unknown", "00:00:00", "None assigned", "cpu=1", ""],
]
COLUMNS = "job_id, state, start_time, elapsed_s, node_list, gpus, mem_mib"
EVERYTHING = (
    f"select {COLUMNS}, job_name, req_tres from jobs union all select {COLUMNS}, step, null from steps order by all"
)
START = datetime(2025, 3, 1, 8, tzinfo=UTC)
WANTED = [
    ("7", "CANCELLED", START, 3600, "n1", 2, None, "batch", None),
    ("7", "CANCELLED", START, 90000, "n[1,3]", 3, 1536, "café", {"cpu": 2, "gres/gpu": 3}),
    ("8_[1,3-9%2]", "PENDING", None, 0, None, None, None, "b", {"cpu": 1}),
]


def text(delimiter="|", rows=(HEADER, *ROWS), end="\n"):
    return "".join(delimiter.join(row) + end for row in rows)


def sheet(delimiter=",", rows=(HEADER, *ROWS), **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, **options).writerows(rows)
    return out.getvalue()


CLEAN = text()
AS_SAVED = {
    "clean": (CLEAN, {}),
    "--parsable": (text(end="|\n"), {}),
    "a space before each quote": (sheet().replace(',"', ', "'), {}),
    "padded cells": (sheet(rows=[HEADER, *([f" {a}", b, *(f" {x} " for x in rest)] for a, b, *rest in ROWS)]), {}),
    "BOM and CRLF": ("\ufeff" + text(end="\r\n"), {}),
    "CR": (text(end="\r"), {}),
    "blank lines": ("\n" + text(end="\n\n  \n"), {}),
    "prompts": ("[me@head ~]$ sacct -P -o User,JobID,State\n" + CLEAN + "[me@head ~]$ ", {}),
    "a title": ("GPU jobs, March\n\n" + CLEAN, {}),
    "cat": (text(rows=[HEADER, *ROWS[:2]]) + "\ufeff" + text(rows=[HEADER, ROWS[2]]), {}),
    "cat of other columns": (text(rows=[HEADER, *ROWS[:2]]) + text(rows=[HEADER[::-1], ROWS[2][::-1]]), {}),
    "rows above a header that ends with JobID": (text(rows=[row[::-1] for row in (*ROWS[:2], HEADER, ROWS[2])]), {}),
    "quoted rows above the header": (sheet(rows=[*ROWS[:2], HEADER, ROWS[2]], quoting=csv.QUOTE_ALL), {}),
    "numbered lines": (text("\t", [[str(n), *row] for n, row in enumerate((HEADER, *ROWS), 1)]), {}),
    "a year above JobID": (sheet(rows=[row[::-1] for row in (["2025", "Year"] + [""] * 6, HEADER, *ROWS)]), {}),
    "a title with a year": (sheet(rows=[["March", "2025"] + [""] * 6, HEADER, *ROWS]), {}),
    "a Markdown fence": (f"```\n{text(rows=[row[::-1][:-2] + row[:2] for row in (HEADER, *ROWS)])}```\n", {}),
    "spaces in the header alone": (sheet(rows=[[name + " " for name in HEADER], *ROWS]), {}),
    "cat with another case": (text(rows=[HEADER, *ROWS[:2]]) + text(rows=[HEADER, ROWS[2]]).replace("ID", "Id"), {}),
    "upper-case header": (text(rows=[list(map(str.upper, HEADER)), *ROWS]), {}),
    "spelt-out header": (CLEAN.replace("JobID|JobName", "job_id|Job Name"), {}),
    "a column of the user's": (text(rows=[[*row, "mine"] for row in (HEADER, *ROWS)]), {}),
    "reversed columns": (text(rows=[row[::-1] for row in (HEADER, *ROWS)]), {}),
    "steps first": (text(rows=[HEADER, *ROWS[::-1]]), {}),
    "tabs": (text("\t"), {}),
    "a long delimiter": (text("^~^"), {}),
    "a delimiter that begins like another": (text("|#"), {}),
    "a snowman": (text("☃"), {}),
    "letters for a delimiter": (text("XYZ"), {"delimiter": "XYZ"}),
    "commas without quotes": (text(","), {}),
    "padding": (text(" | "), {}),
    "a spreadsheet": (sheet(), {}),
    "a spreadsheet with semicolons": ("sep=;\n" + sheet(";"), {}),
    "a spreadsheet with a title and empty rows": (sheet(rows=[["March"] + [""] * 7, HEADER, [""] * 8, *ROWS]), {}),
    "every cell quoted": (sheet("|", quoting=csv.QUOTE_ALL), {}),
    "quoted tabs": (text("\t").replace("cpu=2,gres/gpu=3\t", '"cpu=2,gres/gpu=3"\t'), {}),
    "no header": (text(rows=ROWS), {"columns": "jobid%20,JobName,stat,Start,Elapsed,NodeList,ReqTRES,AllocTRES"}),
    "no header, --parsable": (text(rows=ROWS, end="|\n"), {"columns": ",".join(HEADER)}),
    "epoch": (CLEAN.replace("2025-03-01T08:00:00", "1740816000"), {"timezone": "Asia/Tokyo"}),
    "local time": (CLEAN.replace("T08:", "T09:"), {"timezone": "Europe/Oslo"}),
    "an offset": (CLEAN.replace("T08:00:00", "T10:00:00+02:00"), {"timezone": "Asia/Tokyo"}),
    "a space in times": (CLEAN.replace("01T08", "01 08"), {}),
    "dotted dates": (CLEAN.replace("2025-03-01T08", "01.03.2025 8"), {}),
    "a stated time format": (CLEAN.replace("2025-03-01T", "01/03/25 "), {"time_format": "%d/%m/%y %H:%M:%S"}),
    "C's time format": (CLEAN.replace("T08:00:00", " 08:00"), {"time_format": "%F %R"}),
    "hours without a zero": (CLEAN.replace("|01:00:00", "|1:00:00"), {}),
    "UTF-16": (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
}


@pytest.mark.parametrize("how", AS_SAVED)
def test_a_file_as_people_pass_it_around_reads_as_the_clean_one(write, how):
    content, options = AS_SAVED[how]
    assert queried(EVERYTHING, write("jobs", content), **options) == WANTED


@pytest.mark.parametrize(
    ("name", "packed"),
    [
        ("a.gz", gzip.compress(CLEAN.encode())),
        ("a.zst", pa.compress(CLEAN.encode(), "zstd", True)),
        ("a.bz2", bz2.compress(CLEAN.encode())),
    ],
)
def test_compressed_files_are_read_and_cut_ones_refused(write, name, packed):
    assert queried(EVERYTHING, write(name, packed)) == WANTED
    for size in range(1, len(packed)):
        with pytest.raises(TresauditError, match="cannot read"):
            records_of(write(name, packed[:size]))


@pytest.mark.parametrize(("name", "pack"), [("a", bytes), ("a.gz", gzip.compress)])
def test_a_file_without_its_last_newline_keeps_the_row_and_says_that_it_may_be_cut(write, name, pack):
    file = write(name, pack(b"JobID|AllocTRES\n1|gres/gpu=16\n2|gres/gpu=1"))
    with pytest.warns(RowsMissing, match="may have been cut short"):
        assert queried("select gpus from jobs order by job_id", file) == [(16,), (1,)]
    assert "may have been cut short" in audited(file)["summary"]["notes"][0]


@pytest.mark.parametrize(("end", "mark"), [("\n", ""), ("|\n", ""), ("\n", "\ufeff")])
@pytest.mark.parametrize("order", [1, -1])
def test_a_header_that_cat_has_glued_to_a_row_loses_no_row(write, end, mark, order):
    header, *rows = (row[::order] for row in (HEADER, *ROWS))
    joined = text(rows=[header, rows[0]], end=end)[:-1] + mark + text(rows=[header, *rows[1:]], end=end)
    with pytest.warns(RowsMissing, match="An export in .* may have been cut short"):
        assert queried(EVERYTHING, write("jobs", joined)) == WANTED


def test_a_name_made_of_sacct_fields_is_no_header():
    records, listing = records_in("JobID|AllocTRES|JobName\n1|cpu=1|a|JobID|State|End\n2|cpu=2|b\n")
    assert ([record["job_name"] for record in records], listing.problems) == (["a|JobID|State|End", "b"], [])


@pytest.mark.parametrize(
    ("rows", "runs"),
    [
        pytest.param("JobID,State,Start,End\n12,REQUEUED,T1,T3\n12,COMPLETED,T2,T4\n", 2, id="a requeue"),
        pytest.param("JobID,Submit,Start,End\n12,T1,T1,T2\n12,T2,T1,T3\n", 2, id="a resize"),
        pytest.param("JobID,Account,Start,End\n12,a,T1,T4\n12,b,T2,T3\n", 2, id="two clusters"),
        pytest.param("JobID,Start,End\n12,T1,T4\n12.0,T1,T4\n12,T2,T3\n", 2, id="a step that has kept its id"),
        pytest.param("JobID,User,Submit\n12,bob,T1\nJobID,Submit\n12,T1\n", 1, id="another export"),
    ],
)
def test_a_spreadsheets_second_row_of_a_job_is_not_always_a_step(write, rows, runs):
    file = write("jobs", re.sub(r"T(\d)", r"2025-03-01T0\1:00:00", rows))
    assert queried("select count(*) from jobs", file) == [(runs,)]


@pytest.mark.parametrize("delimiter", "|,")
def test_jobs_saved_as_decimals_do_not_silently_total_nothing(write, delimiter):
    file = write("jobs", "JobID|AllocTRES\n1.0|gres/gpu=2\n2.0|gres/gpu=1\n2.1|gres/gpu=1\n".replace("|", delimiter))
    with pytest.warns(RowsMissing, match="has steps but no job"):
        assert queried("select count(*) from jobs", file) == [(0,)]


@pytest.mark.parametrize("first", ["1", "1.batch"])
def test_numbered_steps_below_another_record_are_not_doubted(monkeypatch, first):
    monkeypatch.setattr(blocks, "BLOCK_CHARACTERS", 200)
    rows = "".join(f"1.{step}|cpu=1\n" for step in range(1000))
    records, listing = records_in(f"JobID|AllocTRES\n{first}|cpu=1\n{rows}")
    assert (len(records), listing.doubts) == (1001, [])


def test_a_prompt_at_the_end_is_no_cut():
    assert records_in(CLEAN + "[me@head ~]$ ")[1].notes == []


def test_a_padded_account_is_the_same_account_and_a_name_keeps_its_spaces():
    records, _ = records_in("JobID|Account|JobName\n1| ml\u00a0| a\n2|ml|b\n")
    assert [(record["account"], record["job_name"]) for record in records] == [("ml", " a"), ("ml", "b")]


def test_a_comment_that_cannot_be_split_is_null_without_a_finding():
    records, listing = records_in("JobID|ExitCode|WCKey|Comment\n1|0:9|*key|a b\n2|01:00|a|b|c\n3|odd||\n")
    assert (len(records), listing.problems) == (3, [])
    wanted = [("0:9", "*key", "a b"), ("1:0", None, None), (None, None, None)]
    assert [(record["exit_code"], record["wckey"], record["comment"]) for record in records] == wanted


LOGS = {
    "no delimiters": lambda size: "note: " + "x|" * 24 + "\n" + "note: a line of another log\n" * size,
    "delimiters at the end": lambda size: "a|b\n" + "note: a line of another log\n" * size + "x|" * 24 + "\n",
    "a delimiter in each line": lambda size: "note | a line of another log\n" * size,
    "numbers first": lambda size: "12|a line of another log\nmore of it\n" * (size // 2),
}


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize("columns", ["JobID,JobName,Start,State", "JobName,JobID,Start,State,Comment"])
def test_the_search_for_records_in_another_log_grows_with_its_size(monkeypatch, log, columns):
    monkeypatch.setattr(mending, "_LEAST_EFFORT", 0)
    looks, can_join, size = [], mending.Mender._can_join, 1000
    monkeypatch.setattr(mending.Mender, "_can_join", lambda *args: looks.append(1) or can_join(*args))
    with pytest.raises(TresauditError, match="no row of"):
        records_in(LOGS[log](size), columns=tuple(columns.split(",")), delimiter="|")
    assert len(looks) < 50 * size


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "is empty"),
        (text(rows=[HEADER]), {}, "has no records"),
        (bytes(range(256)), {}, "binary"),
        (CLEAN.encode("utf-16"), {}, "--encoding"),
        (read_text(NEWEST / "sacct-fixed-tres.txt").split("\n", 2)[2], {}, "fixed-width"),
        (text(rows=ROWS), {}, "--columns"),
        ("1|COMPLETED|n1\n", {}, "--columns"),
        (text(rows=ROWS), {"columns": "JobID,State"}, "8 fields where 2"),
        (text(rows=ROWS), {"columns": "JobID,Stat,Wrong"}, "'Wrong' is not a field"),
        (text(rows=ROWS), {"columns": "State"}, "must include JobID"),
        ("JobID|Start\n1|01/03/2025 08:00:00\n", {}, "day or month first.*--time-format"),
        ("JobID|Start\n1|2025-03-01 08:00\n", {}, "lacks its seconds"),
        ("JobID|Start\n1|12/31-20:00:00\n", {"time_format": "%m/%d-%H:%M:%S"}, "lacks its year"),
        ("JobID,DBIndex\n1,1.32785E+19\n", {}, "rounded by a spreadsheet"),
        ("JobID,User\n12,bob\n12.batch,\n12,\n", {}, "line 4: a spreadsheet.*step 12.0"),
        ("JobID,User\n12,\n13,al\n12,bob\n", {}, "line 2: a spreadsheet.*step 12.0"),
        ("JobID,Start,End\n12,1740816000,1740819000\n12,1740816001,1740819000\n", {}, "line 3: a spreadsheet"),
        ("JobID|Submit\n1|1740816000\nJobID|Cluster|Submit\n1|lab|1740816000\n", {}, "give --cluster-name"),
        ("JobID|NodeList\n1|n[1-999999999]\n", {}, "more than 250,000 hosts"),
        ("JobID,JobName\n1,a\n2,b\n3,c\n" + "4,d\n" * 300 + '5,"e"f\n', {}, "line 305: broken CSV quoting"),
        (CLEAN, {"timezone": "Mars/Olympus"}, "no time zone"),
        (CLEAN, {"user": "bob"}, "no User column"),
        (CLEAN, {"starttime": "soon"}, "-S: 'soon' is not a time"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(write, content, options, cause):
    with pytest.raises(TresauditError, match=cause):
        audited(write("jobs", content), **options)


def test_a_line_without_end_is_refused(write):
    with pytest.raises(TresauditError, match="more than 16 MiB"):
        audited(write("jobs", "JobID|JobName\n1|" + "x" * (25 << 20)))


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("JobID|JobName|State\n1|a|b|FAILED\n2|c|FAILED\n", ["a|b", "c"]),
        ("JobID|JobName|State\n1|a\n\nb|FAILED\n2|c|FAILED\n", ["a\n\nb", "c"]),
        ("JobID|JobName|State\n1|run\n2|FAILED\n3|c|FAILED\n", ["run\n2", "c"]),
        ("JobID|JobName|State\n1|a|b\nc|FAILED\n2|d|FAILED\n", ["a|b\nc", "d"]),
        ("JobID|JobName|State\n1|a|FAILED|COMPLETED\n", ["a|FAILED"]),
        ("JobID|State|JobName\n1|FAILED|a|b\nc\n\nd\n2|FAILED|e\n\n", ["a|b\nc\n\nd", "e"]),
        ("JobName|JobID|State\nz|1|FAILED\na\nb|2|FAILED\nc|d|3|FAILED\n", ["z", "a\nb", "c|d"]),
        ("JobName|JobID|Comment\nz|1|x\ny\nb|2|x\nc|3|x\n", ["z", None, "c"]),
        ("JobID|JobName|SubmitLine\n1|a|b|sbatch -J a|b\n2|c|srun x|y\n", ["a|b", "c"]),
        ("JobID|JobName|State|\n1|a|\nb|FAILED|\n2|c|FAILED|\n", ["a|\nb", "c"]),
        ('JobID,JobName,State\n1,"a,""b""\nc",FAILED\n', ['a,"b"\nc']),
        ('JobID\tJobName\tState\n1\t"a\tFAILED\n2\tb"\tFAILED\n', ['"a', 'b"']),
        (b"JobID|JobName\n1|\xff\n", ["\ufffd"]),
    ],
)
def test_text_that_holds_the_syntax_shifts_no_record(write, content, names):
    file = write("jobs", content)
    assert [name for (name,) in queried("select job_name from jobs order by job_id", file)] == names
    assert audited(file)["summary"]["rows_rejected"] == 0


@pytest.mark.parametrize(
    "damaged",
    [
        "2|COMPL",
        "x2|COMPLETED|cpu=1|srun b",
        "2|COMPLETED|cpu=one|srun b",
        "sacct: error: connection lost",
        "2|DONE?|cpu=1|srun b",
    ],
)
def test_a_damaged_row_is_not_swallowed_by_the_text_above(write, damaged):
    file = write("jobs", f"JobID|State|AllocTRES|SubmitLine\n1|FAILED|cpu=1|srun a\n{damaged}\n3|FAILED|cpu=1|srun c\n")
    result = audited(file)
    assert (result["summary"]["jobs"], result["summary"]["rows_rejected"]) == (2, 1)
    assert [f["message"].partition(": ")[0] for f in result["findings"]] == [f"{file}, line 3"]


def test_rows_above_the_first_header_are_not_taken_for_a_title(write):
    assert queried("select job_id from jobs order by 1", write("jobs", "1|cpu=1\nJobID|AllocTRES\n2|cpu=1\n")) == [
        ("1",),
        ("2",),
    ]


def test_steps_of_an_unreadable_run_do_not_join_the_run_before(write):
    file = write("jobs", "JobID|AllocTRES\n1|cpu=1\n1.0|cpu=1\n1|cpu=?\n1.0|cpu=8\n")
    result = audited(file)
    assert [finding["check_id"] for finding in result["findings"]] == ["unreadable-row"]
    assert result["summary"]["steps"] == 2


def test_the_tres_of_an_unreadable_row_say_nothing_of_the_site(write):
    file = write("jobs", "JobID|State|AllocTRES\n1|FAILED|cpu=1\n2|DONE?|cpu=1,gres/gpu=2\n")
    with pytest.warns(RowsMissing):
        assert queried("select tres, count from tres_counts", file) == [("cpu", 1)]


@pytest.mark.parametrize("size", [300, 2000])
@pytest.mark.parametrize("form", ["text.psv", "all.psv.zst"])
def test_records_do_not_depend_on_where_blocks_are_cut(write, monkeypatch, form, size):
    file = write("jobs", "\n".join(read_text(NEWEST / f"sacct-{form}").split("\n")[:90]) + "\n")
    sql = (
        "select run_id, null, submit_line from jobs union all select run_id, step, submit_line from steps order by all"
    )
    whole = queried(sql, file)
    monkeypatch.setattr(blocks, "BLOCK_CHARACTERS", size)
    assert queried(sql, file) == whole


@pytest.mark.parametrize("longest_name", [10, 3000])
@pytest.mark.parametrize("size", [100, 256, 777])
def test_records_and_line_numbers_do_not_depend_on_how_much_is_parsed_at_once(monkeypatch, size, longest_name):
    names = ["a", "b|c", "d\ne", "f" * longest_name, "é"]
    rows = [f"{job}|{names[job % 5]}|{'FAILED' if job % 7 else '?'}|cpu={job % 9 + 1}\n" for job in range(1, 400)]
    export = "JobID|JobName|State|AllocTRES\n" + "".join(rows[:200]) + "\n" * 900 + "".join(rows[200:])
    whole, listing = records_in(export)
    assert len(whole) + len(listing.problems) == 399
    monkeypatch.setattr(framing, "_BYTES_PARSED_AT_ONCE", size)
    records, in_parts = records_in(export)
    assert (records, in_parts.problems) == (whole, listing.problems)


@pytest.mark.parametrize("size", [1, 50, 150, 400])
def test_headers_and_line_numbers_do_not_depend_on_where_pieces_are_cut(monkeypatch, size):
    monkeypatch.setattr(blocks, "_CHARACTERS_IN_A_PIECE", size)
    both = text(rows=[HEADER, *ROWS[:2]]) + text(rows=[HEADER[::-1], ROWS[2][::-1]])
    records, listing = records_in(both * 2)
    lines = [(record["line"], record["job_id"]) for record in records]
    assert lines == [(2, "7"), (3, "7"), (5, ROWS[2][0]), (7, "7"), (8, "7"), (10, ROWS[2][0])]
    assert listing.problems == []


@pytest.mark.filterwarnings("ignore:.* ends without a newline")
def test_ids_of_every_kind(write):
    rows = ["12_4|15", "12_4.batch|15.batch", "12_[1,3,8,...]|12", "20+1|21", "20+1.0+1|21.0+1", "30_[1,3...%4]|30"]
    file = write("jobs", "JobID|JobIDRaw\n" + "\n".join(rows))
    assert queried("select job_id, job_id_raw from jobs order by 2", file) == [
        ("12_[1,3,8,...]", 12),
        ("12_4", 15),
        ("20+1", 21),
        ("30_[1,3...%4]", 30),
    ]
    assert queried("select job_id, step from steps order by 1", file) == [("12_4", "batch"), ("20+1", "0+1")]


def test_the_lines_of_sacct_array_are_the_one_record_that_they_print(write):
    file = write("jobs", "JobID|JobIDRaw|Submit\n" + "".join(f"9_{task}|9|1740816000\n" for task in (2, 10, 3)))
    assert queried("select job_id from jobs", file) == [("9_[2,3,10]",)]
    assert audited(file)["summary"]["rows_merged"] == 2


@pytest.mark.filterwarnings("ignore:.* ends without a newline")
def test_clusters_and_reused_ids_keep_their_own_steps(write):
    rows = [
        "1|a|1740816000|cpu=1",
        "1|b|1740816000|cpu=2",
        "1.0|a|1740816000|cpu=1",
        "1|b|1750000000|cpu=3",
        "1.0|b|1750000000|cpu=3",
    ]
    file = write("jobs", "JobID|Cluster|Submit|AllocTRES\n" + "\n".join(rows))
    assert queried("select j.cpus, s.cpus from jobs j left join steps s using (run_id) order by 1", file) == [
        (1, 1),
        (2, None),
        (3, 3),
    ]


def test_counts_of_a_record(write):
    tres = [
        "gres/gpu:k=2",
        "gres/gpu:k=1,gres/gpu:1g.10gb=2,gres/gpu=4",
        "gres/gpumem=40G,gres/gpuutil=99,gres/shard=3",
        "",
    ]
    file = write("jobs", "JobID|AllocTRES\n" + "".join(f"{job}|{each}\n" for job, each in enumerate(tres)))
    assert queried("select gpus, gpu_type, shards from jobs order by job_id", file) == [
        (2, "k", 0),
        (4, "1g.10gb,k", 0),
        (0, None, 3),
        (None, None, None),
    ]
    assert queried("select type, count, net_count from tres where job_id = '1' order by type", file) == [
        ("1g.10gb", 2, 2),
        ("k", 1, 1),
        (None, 4, 1),
    ]


def test_a_job_that_spans_the_repeated_hour_keeps_its_order(write):
    file = write("jobs", "JobID|Start|End\n1|2025-10-26T02:50:00|2025-10-26T02:10:00\n")
    assert queried("select elapsed_s, times_exact from jobs", file, timezone="Europe/Oslo") == [(1200, False)]


def test_a_cluster_is_one_whatever_its_case(write):
    assert queried("select cluster, user from steps", write("jobs", "JobID|Cluster|User\n1| LAB |bob\n1.0|lab|\n")) == [
        ("lab", "bob")
    ]


def test_a_row_of_totals_is_no_part_of_the_name_above(write):
    path = write("jobs", "JobID,NNodes,JobName\n1,2,a\nTotal,2,\n")
    assert [finding["check_id"] for finding in audited(path)["findings"]] == ["unreadable-row"]
