"""A first tresaudit.toml: every setting as a comment, with what the cluster's description suggests."""

import json
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path

from tresaudit.common.programs import Unavailable
from tresaudit.common.text import counted, printable
from tresaudit.site.inventory import Inventory
from tresaudit.site.scontrol import ask_live, read_saved
from tresaudit.slurm.gres import SHARED, gres_name

_SETTINGS = """\
# Settings for tresaudit. Remove the # before a key to use it; the values shown are defaults or examples.
# Give this file with --config or $TRESAUDIT_CONFIG, or move it to ~/.config/tresaudit/ or /etc/tresaudit/.
# Relative paths start at this file's folder. An unknown key is an error.
#
{cluster}

# For times without an offset. Default: the local zone.
#timezone = "UTC"

[source]
# What is read when the command line names no source: sacct, unless one of these names the database.
#db = "mysql+pymysql://audit@localhost/slurm_acct_db"
#slurmdbd_conf = "/etc/slurm/slurmdbd.conf"
#db_option_file = "~/.my.cnf"
# For each call to Slurm or the database.
#timeout_s = 600
# How much of a period one call to sacct asks for.
#slice_hours = 24
# How far before the store's end an audit reads again, for records that arrive late.
#look_back_hours = 48

[checks]
# `tresaudit checks` lists the ids.
#disable = ["step-number-gap"]
#severity = {{ job-open-past-limit = "error" }}
# The site's own checks, one SQL file each.
#folder = "checks"

[queries]
# The site's own named queries.
#folder = "queries"

[store]
# The store of every command that is not given --store.
#path = "/var/lib/tresaudit"
# Command lines can hold secrets. With false they are checked but not kept.
#submit_lines = true
# A cluster that is gone, with the day from which none of its records are expected.
#retired_clusters.old = 2026-03-01

[limits]
# Default: the cores, up to 4.
#threads = 4
# What DuckDB may hold before it spills to disk.
#memory_mib = 896

# Counts that jobs must have. Each selector is a glob or a list of globs, and all that are given must match.
#[[expect]]
#job = "*"
#name = "nightly-test-*"
#partition = "*"
#account = "*"
#user = "*"
#cluster = {name}
#tres = "gres/gpu"
#requested = 2
#allocated = 2
#batch = 1
#steps = {{ 0 = 2 }}
# Numbered steps in each job, and jobs that the selectors must match.
#step_count = 1
#job_count = 1

# Findings that the site accepts. A waiver takes the same selectors, and needs `expires` or `before`.
#[[waiver]]
#check = "billing-differs-from-weights"
#reason = "The weights changed."
#node = "*"
#tres = "billing"
#expires = {next_year}
#before = {today}

# Your own word on what a job held, which the ledger takes over Slurm's. It takes the same selectors.
#[[adjust]]
#run = "mycluster:4711:*"
#before = {today}
#hours = 1.5
#tres = "gres/gpu"
#count = 2
#reason = "From the node's log."

# What a job costs. For each unit, the first rate that matches a run applies. Without any, Slurm's billing does.
#[[rate]]
#unit = "GPU-h"
#charge = "gpus * hours"
#cluster = {name}
#partition = "*"
#qos = "*"
#account = "*"
#user = "*"
#state = "*"
#from = {today}
#until = {next_year}

# Taken off an account's bill. A negative amount is a fee.
#[[credit]]
#account = "physics"
#cluster = {name}
#date = {today}
#amount = 10.0
#unit = "GPU-h"
#reason = "The file system was down."

# What jobs may ask for. The first table that matches a partition applies to it.
{policies}# Every key of a policy:
#[[policy]]
#partitions = ["example*"]
#cluster = {name}
# What each GPU brings: a number of cores or "share"; a size or "default" for DefMemPerGPU.
#cores_per_gpu = "share"
#mem_per_gpu = "default"
#refuse_cpu_requests = true
#refuse_memory_requests = true
# Memory that is not asked for is DefMemPerCPU for each hardware thread held.
#default_memory = "per-thread"
# Unless the job is exclusive.
#require_gpu = true
#exclusive_gets = ["gpu"]
# The most that a shared job may ask for on a node.
#gres_limits = [{{ gres = "tmp", max = "2T", reserve_per_other_gpu = "128G" }}]
#exclusive_options = ["--gpu-freq"]
#refused_options = ["--oversubscribe"]
# Rules that do not bind an srun inside an allocation.
#steps_exempt_from = ["cpus", "gpu-required"]
# A job with all these constraints follows the rules of another partition.
#judge_as = [{{ constraints = ["gpu", "debug"], partition = "gpu-dev" }}]
"""


def find_cluster(scontrol: Sequence[Path]) -> Inventory | Unavailable:
    found = read_saved(scontrol) if scontrol else ask_live()
    if isinstance(found, Unavailable):
        return found
    found.warn_of_unread()
    return found.inventory


def config_text(inventory: Inventory, today: date) -> str:
    return _SETTINGS.format(
        cluster="\n".join(f"# {printable(line)}" for line in _summary(inventory)),
        name=_quoted(inventory.cluster or "mycluster"),
        policies="".join(f"{printable(line)}\n" for line in _policies(inventory)),
        today=today,
        next_year=today + timedelta(days=365),
    )


def _summary(inventory: Inventory) -> Iterator[str]:
    if inventory == Inventory():
        yield "No cluster was described when this file was written."
        return
    version = inventory.config.get("SLURM_VERSION")
    yield (
        f"Cluster {inventory.cluster or '(unnamed)'}{f', Slurm {version}' if version else ''}: "
        f"{counted(len(inventory.nodes), 'node')} and {counted(len(inventory.partitions), 'partition')}."
    )
    gres = sorted({tres for node in inventory.nodes.values() for tres in node.gres})
    yield f"GRES on the nodes: {', '.join(gres) or 'none'}."
    if inventory.tracked_tres and (untracked := [tres for tres in gres if tres not in inventory.tracked_tres]):
        yield f"Not in AccountingStorageTRES, and so in no record: {','.join(untracked)}"


def _policies(inventory: Inventory) -> Iterator[str]:
    """A start for each partition of GPU nodes. Nothing says that the site has these rules, so they stay comments."""
    for name in inventory.partitions:
        nodes = inventory.nodes_of(name)
        if not nodes or not all(node.gpus for node in nodes):
            continue
        gpus = sum(node.gpus for node in nodes)
        cores = sum((node.cpus or 0) // (node.threads_per_core or 1) for node in nodes)
        yield f"# {name} has {counted(gpus, 'GPU')} and {counted(cores, 'core')}."
        yield from ("#[[policy]]", f"#partitions = [{_quoted(name)}]", '#cores_per_gpu = "share"')
        if inventory.default(name, "DefMemPerGPU"):
            yield '#mem_per_gpu = "default"'
        if not any(gres_name(tres) in SHARED for node in nodes for tres in node.gres):
            yield "#require_gpu = true"
        yield ""


def _quoted(text: str) -> str:
    return json.dumps(printable(text), ensure_ascii=False)
