"""Reads the records' command lines without Python per record.

Nearly every line is distinct, by its script, its arguments or a value of no interest. So SQL first cuts each down to
one that reads the same in the options that are wanted.
"""

from collections.abc import Collection, Iterable

from tresaudit.slurm.request import NEWEST, SubmitLine, read_submit_line
from tresaudit.slurm.request.options import COMMANDS, Option, option_table
from tresaudit.workspace import Database

# What command_lines/cut.sql puts for the job's own name. It starts with a dash, so that it is not masked.
_OWN_NAME = "-"


def number_command_lines(
    db: Database, table: str, rows: str, wanted: Collection[str], plugin_options: tuple[str, ...] = ()
) -> None:
    """Creates `table` from `rows`, a SELECT with `submit_line`, `job_name` and such keys as `run`.

    The table has the keys and `line`, an index into `parsed_command_lines`. Only the `wanted` options, by their long
    names, are sure to keep their values. Any other is still there, but perhaps as 1.
    """
    spellings = [each for command in COMMANDS for each in option_table(command, NEWEST, plugin_options).items()]
    masked = _valued(each for each in spellings if each[1].name not in wanted)
    db.create_view("whole_lines", rows)
    db.run(
        "command_lines/cut",
        options=_options_pattern(spellings),
        masked=f" ((?:{'|'.join(_long(masked))})[= ]|-[{_letters(masked)}] ?)[^-: ][^ ]*",
    )
    db.execute(
        f"""create table {table}_texts as
        select text, (row_number() over ())::integer - 1 as line from (select distinct text from masked_lines);
        create table {table} as select c.* exclude (cut), line
        from cut_lines c join masked_lines using (cut) join {table}_texts using (text);
        drop table cut_lines; drop table masked_lines"""
    )


def parsed_command_lines(db: Database, table: str, plugin_options: tuple[str, ...] = ()) -> list[SubmitLine | None]:
    texts = db.column(f"select text from {table}_texts order by line")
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
