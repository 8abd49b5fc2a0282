"""Small histories and rate cards."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

from tests.support import answer, audited

HEADER = "JobID|JobName|Cluster|Partition|QOS|Account|User|State|Submit|Start|End|Suspended|ReqTRES|AllocTRES\n"
TREE = "Cluster|Account|ParentName\nlab|root|\nlab|physics|root\nlab|optics|physics\nlab|medicine|root\n"


def job(number, tres="cpu=1", hours=1, start="2025-01-10", **others):
    first = datetime.fromisoformat(start).replace(tzinfo=UTC)
    times = [f"{time:%Y-%m-%dT%H:%M:%S}" for time in (first, first, first + timedelta(seconds=round(hours * 3600)))]
    usual = {"name": "work", "cluster": "lab", "partition": "p", "qos": "normal", "account": "optics", "user": "alice"}
    names = (usual | {"state": "COMPLETED"} | others).values()
    return "|".join([str(number), *names, *times, "00:00:00", tres, tres]) + "\n"


def rate(charge, more="", unit="SU"):
    return f'[[rate]]\nunit = "{unit}"\ncharge = "{charge}"\n{more}\n'


def credit(amount, date, account="optics", reason="An outage"):
    return f'[[credit]]\naccount = "{account}"\ndate = {date}\namount = {amount}\nunit = "SU"\nreason = "{reason}"\n'


def month(number):
    return ["-S", f"2025-{number:02}-01", "-E", f"{2025 + number // 12}-{number % 12 + 1:02}-01"]


def amounts(*arguments, key="job_id", column="amount"):
    """Exact, by the rows' key."""
    by, sums = key.removesuffix("_id"), {}
    for row in answer("bill", "--by", by, *arguments):
        so_far = sums.get(row[key], 0)
        sums[row[key]] = None if None in (so_far, row[column]) else so_far + Decimal(str(row[column]))
    return sums


class Site:
    """A store that covers 2025, and its config."""

    def __init__(self, write, config, *jobs):
        self._write = write
        self.store = write("config", config).parent / "store"
        self.options = ["--store", self.store, "--config", self.store.parent / "config"]
        self.audit(*jobs, starttime="2025-01-01", endtime="2026-01-01", sacctmgr=[write("tree", TREE)])

    def audit(self, *jobs, **options):
        audited(self._write("jobs", HEADER + "".join(jobs)), store=self.store, **options)

    def configure(self, config):
        self._write("config", config)

    def bill(self, *arguments, **options):
        return amounts(*self.options, *arguments, **options)
