"""Reads the records' command lines without Python per record.

Nearly every line is distinct, by its script, its arguments or a value of no interest. So SQL first cuts each down to
one that reads the same in the options that are wanted.
"""

from collections.abc import Collection, Iterable

import pyarrow as pa

from tresaudit.slurm.request import NEWEST, SubmitLine, read_submit_line
from tresaudit.slurm.request.options import COMMANDS, Option, option_table
from tresaudit.workspace import Database

# What evidence/cut_lines.sql puts for the job's own name. It starts with a dash, so that it is not masked.
_OWN_NAME = "-"


def read_command_lines(
    db: Database, table: str, rows: str, wanted: Collection[str], plugin_options: tuple[str, ...] = ()
) -> list[SubmitLine | None]:
    """Creates `table` from `rows`, a SELECT with `submit_line`, `job_name` and such keys as `run`.

    The table has the keys and `line`, an index into the result. Only the `wanted` options, by their long names, are
    sure to keep their values. Any other is still there, but perhaps as 1.
    """
    spellings = [each for command in COMMANDS for each in option_table(command, NEWEST, plugin_options).items()]
    masked = _valued(each for each in spellings if each[1].name not in wanted)
    db.execute(f"create or replace view whole_lines as {rows}")
    db.run(
        "evidence/cut_lines",
        options=_options_pattern(spellings),
        masked=f" ((?:{'|'.join(_long(masked))})[= ]|-[{_letters(masked)}] ?)[^-: ][^ ]*",
    )
    texts = db.column("select distinct text from masked_lines")
    db.using(
        pa.table({"line": pa.array(range(len(texts)), pa.int32()), "text": pa.array(texts, pa.string())}),
        f"""create or replace table {table} as select c.* exclude (cut), line
        from cut_lines c join (from masked_lines join incoming using (text)) using (cut)""",
    )
    db.execute("drop table cut_lines; drop table masked_lines")
    return [read_submit_line(text, _OWN_NAME, plugin_options) for text in texts]


def _options_pattern(spellings: list[tuple[str, Option]]) -> str:
    """Matches the command and its options. In doubt it takes a word too many, which only makes more lines distinct."""
    valued = _valued(spellings)
    flags = {spelling for spelling, _ in spellings} - valued
    before_value = rf"--[\w-]+|-[{_letters(flags)}]*[{_letters(valued)}]"
    return f"^[^ ]+ (?:(?:{'|'.join(_long(flags))}) |(?:{before_value}) [^- ][^ ]* |-[^ ]* )*"


def _valued(spellings: Iterable[tuple[str, Option]]) -> set[str]:
    return {spelling for spelling, option in spellings if option.arity == "="}


def _long(spellings: set[str]) -> list[str]:
    return sorted(spelling.replace(".", r"\.") for spelling in spellings if spelling.startswith("--"))


def _letters(spellings: set[str]) -> str:
    return "".join(sorted(spelling[1] for spelling in spellings if not spelling.startswith("--")))
