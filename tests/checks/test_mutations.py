"""Alters one GRES count of a real job, batch or step row at a time, and counts how often the audit notices,
and how often the ledger has the true counts.

`pytest -s` prints the table of docs/coverage.md.
"""

import random
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from tests.support import HEALTHY, described, queried, read_text, slurm_errors

SEED, ROUNDS = 4, 4
DELIMITER = "^~^"
ENTRY = re.compile(r"(gres/(?:gpu|mps|shard)(?::[^=,]+)?)=(\d+)")


class Mutation(NamedTuple):
    job: str
    kind: str
    row: int
    column: int
    text: str


def rows_of(capture):
    """A record goes on where its free text has a line end."""
    header, body = read_text(capture / "sacct-raw.txt.zst").split("\n", 1)
    records = re.split(r"\n(?=\d[^\n^]*\^~\^\d)", body.rstrip("\n"))
    return header.split(DELIMITER), [record.split(DELIMITER) for record in records]


def mutations(capture, header, rows, rng):
    """Each round alters one count of each job that ran. Jobs that Slurm got wrong would be caught anyway."""
    places = defaultdict(list)
    requested, allocated = header.index("ReqTRES"), header.index("AllocTRES")
    for number, row in enumerate(rows):
        job, (_, _, step) = re.match(r"\d+", row[0])[0], row[0].partition(".")
        if not row[allocated] or step == "extern" or job in slurm_errors(capture):
            continue
        kind = "batch step" if step in ("batch", "interactive") else "numbered step" if step else "job, AllocTRES"
        for name, column in (kind, allocated), ("job, ReqTRES", requested):
            places[job] += [(name, number, column, entry) for entry in ENTRY.finditer(row[column])]
    for _ in range(ROUNDS):
        yield [altered(job, *rng.choice(entries), rng) for job, entries in places.items() if entries]


def altered(job, kind, row, column, entry, rng):
    count = int(entry[2])
    wrong = rng.choice(sorted({count - 1, count + 1, count * 2, count // 2} - {0}))
    return Mutation(job, kind, row, column, f"{entry.string[: entry.start(2)]}{wrong}{entry.string[entry.end(2) :]}")


OUTCOME = """select job_number(job_id), run_id, alloc_tres, unknown_tres,
    (select list(tres) from corrections c where c.run_id = j.run_id and basis = 'proven'),
    exists (from findings f where f.run_id = j.run_id and severity <> 'info' and check_id <> 'node-over-capacity')
from corrected_jobs j"""
"""A node that is over its capacity is not counted: it could be the doing of another job's mutation."""


class Outcome(NamedTuple):
    job: str
    held: dict
    unknown: list
    proven: list
    is_flagged: bool


def outcomes(capture, header, rows, batch, write):
    rows = [list(row) for row in rows]
    for mutation in batch:
        rows[mutation.row][mutation.column] = mutation.text
    path = write("sacct", "".join(DELIMITER.join(row) + "\n" for row in [header, *rows]))
    runs = queried(OUTCOME, path, delimiter=DELIMITER, scontrol=described(capture)[1::2])
    return {
        run: Outcome(job, held or {}, unknown, proven or [], flagged)
        for job, run, held, unknown, proven, flagged in runs
    }


def test_altered_counts_are_caught_and_restored(write):
    rng, made, caught, restored, wrongly_proven = random.Random(SEED), Counter(), Counter(), Counter(), []
    for capture in HEALTHY:
        header, rows = rows_of(capture)
        truth = outcomes(capture, header, rows, [], write)
        assert {run.job for run in truth.values() if run.is_flagged} == slurm_errors(capture)
        for batch in mutations(capture, header, rows, rng):
            runs = outcomes(capture, header, rows, batch, write)
            assert runs.keys() == truth.keys()
            flagged = {run.job for run in runs.values() if run.is_flagged}
            wrong = {run.job for key, run in runs.items() if run.held != truth[key].held or run.unknown}
            wrongly_proven += [
                (capture.name, run.job, tres)
                for key, run in runs.items()
                for tres in run.proven
                if run.held.get(tres) != truth[key].held.get(tres)
            ]
            for mutation in batch:
                made.update([mutation.kind, "all"])
                caught.update([mutation.kind, "all"] * (mutation.job in flagged))
                restored.update([mutation.kind, "all"] * (mutation.job not in wrong))
                if mutation.job not in flagged or mutation.job in wrong:
                    row, failure = rows[mutation.row], "not restored" if mutation.job in wrong else "missed"
                    print(failure, capture.name, row[0], row[header.index("JobName")], mutation.kind, mutation.text)
    for kind in sorted(made):
        print(f"| {kind} | {made[kind]} | {caught[kind] / made[kind]:.1%} | {restored[kind] / made[kind]:.1%} |")
    assert made["all"] > 1000
    assert caught["all"] / made["all"] >= 0.95
    assert min(restored[kind] / made[kind] for kind in made) >= 0.95
    assert wrongly_proven == []
