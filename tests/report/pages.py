"""Reports written in this process, and records to write them of."""

import html
import re
from pathlib import Path

from tresaudit.audit import auditing
from tresaudit.loading.inputs import Inputs
from tresaudit.loading.request import Request
from tresaudit.outputs.audit_tables import present_audit
from tresaudit.outputs.publish import publish
from tresaudit.outputs.reports import write_store_report
from tresaudit.store import Store

HEADER = "JobID|Cluster|User|Account|Partition|State|Submit|Start|End|AllocTRES|JobName\n"


def job(number, day="2025-03-01", gpus=1, step_gpus=None, account="physics", name="train", until=None, user="alice"):
    """Two hours and a step, which is a fault if it has more GPUs than the job."""
    times = f"{day}T10:00:00|{day}T10:00:00|{until or f'{day}T12:00:00'}"
    return (
        f"{number}|lab|{user}|{account}|gpu|COMPLETED|{times}|cpu=4,gres/gpu={gpus},node=1|{name}\n"
        f"{number}.0|lab||{account}||COMPLETED|{times}|cpu=4,gres/gpu={step_gpus or gpus},node=1|x\n"
    )


def published(*files, store=None, page=None, metrics=None, anonymize=False, **options):
    """Audits, and returns the text of the page, or else of the store's report."""
    with auditing(Request.of(Inputs(files=files, **options)), store) as audit:
        present_audit(audit, anonymize)
        publish(audit, page, metrics, anonymize)
    return (page or store / "report.html").read_text() if page or store else None


def reported(store, anonymize=False, **options):
    path = Path(store).parent / "asked.html"
    write_store_report(Store(store), Request.of(Inputs(**options)), path, anonymize=anonymize)
    return path.read_text()


def text_of(page, element_id):
    """The words from an element's start to the first end tag of its kind."""
    inner = re.search(rf'<(\w+)[^>]* id="{element_id}"[^>]*>(.*?)</\1>', page, re.DOTALL)[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inner)).split())


def listed_jobs(page):
    """The job of each row of the table of faults."""
    return re.findall(r'<tr data-cause=[^>]*>\n.*\n<td><a href="#\w+">(\d+)', page)


def verdict_of(page):
    return re.search(r'<body data-verdict="(\w+)"', page)[1]
