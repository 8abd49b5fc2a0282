"""Alters one GRES count of a real job, batch or step row at a time, and counts how often the audit notices.

`pytest -s` prints the table of docs/coverage.md.
"""

import random
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from tests.support import HEALTHY, alarms, audited, described, read_text, slurm_errors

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


def caught_jobs(capture, header, rows, batch, write):
    """A node that is over its capacity is not counted: it could be the doing of another job's mutation."""
    rows = [list(row) for row in rows]
    for mutation in batch:
        rows[mutation.row][mutation.column] = mutation.text
    path = write("sacct", "".join(DELIMITER.join(row) + "\n" for row in [header, *rows]))
    result = audited(path, delimiter=DELIMITER, scontrol=described(capture)[1::2])
    assert not result["summary"]["rows_rejected"]
    own = [f for f in alarms(result["findings"]) if f["job_id"] and f["check_id"] != "node-over-capacity"]
    return {re.match(r"\d+", finding["job_id"])[0] for finding in own}


def test_altered_counts_are_caught(write):
    rng, made, caught = random.Random(SEED), Counter(), Counter()
    for capture in HEALTHY:
        header, rows = rows_of(capture)
        assert caught_jobs(capture, header, rows, [], write) == slurm_errors(capture)
        for batch in mutations(capture, header, rows, rng):
            found = caught_jobs(capture, header, rows, batch, write)
            for mutation in batch:
                made.update([mutation.kind, "all"])
                if mutation.job in found:
                    caught.update([mutation.kind, "all"])
                else:
                    row = rows[mutation.row]
                    print("missed", capture.name, row[0], row[header.index("JobName")], mutation.kind, mutation.text)
    for kind in sorted(made):
        print(f"| {kind} | {made[kind]} | {caught[kind]} | {caught[kind] / made[kind]:.1%} |")
    assert made["all"] > 1000
    assert caught["all"] / made["all"] >= 0.95
