"""A small history, and ways to compare stores."""

import random
from itertools import islice

from tests.benchmarks import history
from tests.support import queried

HEADER = "JobID|JobIDRaw|DBIndex|Cluster|User|State|Submit|Start|End|NodeList|ReqTRES|AllocTRES|JobName|SubmitLine\n"


def job(number, day=1, state="COMPLETED", step_gpus=1, user="alice", hours=(7, 8, 9), last_day=None, cluster="c"):
    """A job with a batch step. With other than one GPU on the step, it has an error."""
    submit, start = (f"2025-03-{day:02}T{hour:02}:00:00" for hour in hours[:2])
    end = "Unknown" if state == "RUNNING" else f"2025-03-{last_day or day:02}T{hours[2]:02}:00:00"
    tres = "cpu=1,gres/gpu={},mem=1000M,node=1".format
    return (
        f"{number}|{number}|{number}|{cluster}|{user}|{state}|{submit}|{start}|{end}|n{number}|{tres(1)}|{tres(1)}"
        f"|{user}-run|sbatch --token=secret-of-{user}\n"
        f"{number}.batch|{number}.batch|{number}|{cluster}||{state}|{start}|{start}|{end}|n{number}||{tres(step_gpus)}|batch|\n"
    )


def synthetic(first, last, every=400, planted=()):
    """Jobs `first` to `last` of a history of 25 jobs a day."""
    jobs = islice(history.jobs(random.Random(1)), first * every, last * every, every)
    rows = (
        history.text_row(each, *row)
        for n, each in enumerate(jobs, first)
        for row in history.records(each, n in planted)
    )
    return history.HEADER + "\n" + "".join(rows)


def contents(store):
    """What must not depend on how the records came in."""
    selects = (
        "select * exclude (observed_at, steps_since, steps_until, source, table_notes) from jobs order by run_id",
        "select * exclude (observed_at, source, table_notes) from steps order by run_id, step",
        "select finding_id, severity, expected, actual from findings where status <> 'resolved' order by 1",
    )
    return [queried(select, store=store) for select in selects]


def snapshot(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != ".lock"
    }
