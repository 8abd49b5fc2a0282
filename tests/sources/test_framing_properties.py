"""Whatever the free text holds, no record is lost, shifted or misread. HYPOTHESIS_PROFILE=long runs a fuzzing pass."""

import io
import re
from itertools import combinations
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tresaudit.errors import TresauditError
from tresaudit.sources.listing import Listing
from tresaudit.sources.text import TextOptions, read_stream
from tresaudit.sources.text.convert import USED_FIELDS
from tresaudit.sources.text.layout import Layout
from tresaudit.sources.text.placement import Placer

TYPED = {"JobID": "{n}", "State": "FAILED", "Start": "2025-03-01T08:00:0{n}", "AllocTRES": "cpu={n},node=1"}
FREE = {"JobName": "job_name", "Constraints": "constraints"}
WORDS = st.sampled_from(
    ["|", "|", "\n", "\n", "a", "7", " ", '"', ",", ";", "é", "\t", "cpu=1", "FAILED", "\x1f", "\r"]
)
TEXTS = st.lists(WORDS, max_size=5).map(lambda words: f"x{''.join(words)}y")


def read(text, **options):
    listing = Listing("file", "test")
    batches = read_stream(io.StringIO(text, newline="\n"), listing, TextOptions(ZoneInfo("UTC"), **options))
    return [row for batch in batches for row in batch.to_pylist()], listing.problems


def has_a_whole_part(text, names, delimiter, end):
    """Whether some of a record's lines, but not all, read as a record by themselves."""
    lines = text.split("\n")[:-1]
    placer = Placer(Layout((*names, "") if end != "\n" else tuple(names), delimiter), is_strict=False)
    spans = (span for span in combinations(range(len(lines) + 1), 2) if span != (0, len(lines)))
    if any(placer.place("\n".join(lines[first:last])) for first, last in spans):
        return True
    # A line with as many fields as the header is read more leniently than one that is mended: 7 is a time in it.
    regular = (line for line in lines if line.count(delimiter) == delimiter.join(names).count(delimiter) + len(end) - 1)
    return len(lines) > 1 and any(read(f"{delimiter.join(names)}{end}{line}\n")[0] for line in regular)


@given(
    st.permutations([*TYPED, *FREE]),
    st.lists(st.fixed_dictionaries(dict.fromkeys(FREE, TEXTS)), min_size=1, max_size=4),
    st.sampled_from(["|", "^~^", "|\n"]),
)
@example(
    ["JobName", "Start", "Constraints", "AllocTRES", "JobID", "State"], [{"JobName": "x", "Constraints": "x|7|y"}], "|"
)
@example(
    ["JobName", "State", "Start", "AllocTRES", "JobID", "Constraints"],
    [{"JobName": "xy", "Constraints": "xy"}, {"JobName": "x\ny", "Constraints": "x\ny"}],
    "|",
)
@example(
    ["JobID", "JobName", "Start", "Constraints", "State", "AllocTRES"], [{"JobName": "x", "Constraints": "x| |y"}], "|"
)
@example(
    ["JobID", "State", "Start", "JobName", "Constraints", "AllocTRES"],
    [{"JobName": "x", "Constraints": "x|\t\ny"}],
    "|",
)
@example(
    ["Start", "Constraints", "JobID", "AllocTRES", "JobName", "State"], [{"JobName": "x", "Constraints": "x\n7|y"}], "|"
)
def test_free_text_never_loses_or_shifts_a_record(names, texts, style):
    delimiter, end = ("|", style) if "\n" in style else (style, "\n")
    rows = [{name: value.format(n=n) for name, value in TYPED.items()} | own for n, own in enumerate(texts, 1)]
    printed = [delimiter.join(map(row.get, names)) + end for row in rows]
    records, problems = read(delimiter.join(names) + end + "".join(printed))
    is_told = any(problem.rejected for problem in problems)
    has_false_id = any(re.search(r"[|\n][ \t]*7+[ \t]*[|\n]", text) for own in texts for text in own.values())
    if is_told and has_false_id:
        return  # Text that can pass for the job id may cost a row.
    if "|" in str(texts) and any(has_a_whole_part(text, names, delimiter, end) for text in printed):
        # That part cannot be told from a record. Still none is lost in silence.
        assert is_told or len(records) == len(rows)
        assert is_told or has_false_id or [record["job_id"] for record in records] == [row["JobID"] for row in rows]
        return
    assert (len(records), is_told) == (len(rows), False)
    for record, row in zip(records, rows, strict=True):
        assert (record["job_id"], record["start_time"].second) == (row["JobID"], int(row["JobID"]))
        values = {**FREE, "AllocTRES": "alloc_tres_text", "State": "state"}
        assert all(record[column] in (row[name], None) for name, column in values.items())
        assert all(record[column] for column in values.values()) or record["line"] in [p.line for p in problems]


@pytest.mark.parametrize("pad", [" ", "\t", "\N{NO-BREAK SPACE}"])
@pytest.mark.parametrize("name", ["ab", "a|b", "a\nb"])
def test_padding_is_dropped_from_a_mended_record_as_from_a_sound_one(pad, name):
    text = f"JobID|State|JobName|AllocTRES\n{pad}1|FAILED{pad}|{name}|{pad}cpu=2{pad}\n"
    (record,), problems = read(text)
    assert not problems
    assert [record[c] for c in ("job_id", "state", "job_name", "alloc_tres_text")] == ["1", "FAILED", name, "cpu=2"]


VALUES = ["JobID", "1", "1.batch", "cpu=1", "mem=1.5G", "FAILED", "Unknown", "n[1-2]", "1740816000", "1-00:00:00"]
FRAGMENTS = st.sampled_from(
    [*'|||\n\n\n,;\t" .[]_+-:=\0é9٣', *VALUES, "2025-03-01T08:00:00", "9999-99-99T99:99:99", "9" * 25]
)
HEADERS = st.lists(st.sampled_from([*sorted(USED_FIELDS), "Comment"]), max_size=3)


@given(HEADERS, st.sampled_from("|,\t"), st.lists(FRAGMENTS, max_size=30), st.booleans())
def test_any_text_gives_records_or_one_clear_error(names, delimiter, fragments, has_header):
    header = delimiter.join(["JobID", *names]) + "\n" if has_header else ""
    try:
        records, _ = read(header + "".join(fragments), columns=() if has_header else ("JobID", *names))
    except TresauditError:
        return
    assert all(record["job_id"][0].isdigit() for record in records)
