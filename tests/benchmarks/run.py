"""Times each piece of work beside its baseline, and prints the ratios: `make benchmark`, or with names of rows.

Each side runs in turn, --turns times unless the row sets its own; a ratio is that of the medians.
"""

import argparse
import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from tests.benchmarks import history, shapes
from tests.benchmarks.description import Partition, describe
from tests.lab.labkit import SLURM_LAB

HERE = Path(__file__).parent
TRESAUDIT = [Path(sys.executable).with_name("tresaudit")]
IMPORTS = (sys.executable, "-c", "import duckdb, pyarrow")
RATES = ("--config", HERE.parent.parent / "docs/examples/rates-largest-share.toml")
NIGHT_ROWS = 33_000


class Benchmark:
    def __init__(self, folder, rows, turns):
        self.folder, self.rows, self.turns = folder, rows, turns
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "empty").touch()
        empty = str(folder / "empty")
        self.env = {**os.environ, "TZ": "UTC", "SLURM_CONF": empty, "TRESAUDIT_CONFIG": empty}

    def timed(self, *command):
        """Seconds, and the peak memory in MiB."""
        began = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), env=self.env, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"failed: {command}")
        return time.perf_counter() - began, usage.ru_maxrss // 1024

    def compare(self, title, ours, theirs, turns=None):
        pairs = [(ours(), theirs()) for _ in range(turns or self.turns)]
        mine, base = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
        peak = max(pair[0][1] for pair in pairs)
        ratio = f"{mine / base:.2f}" if mine > base / 2 else f"1/{base / mine:.1f}"
        print(f"| {title} | {mine:.2f} s, {peak:,} MiB | {base:.2f} s | {ratio} |", flush=True)

    def against_imports(self, title, ours):
        self.compare(f"{title}, against the imports", ours, lambda: self.timed(*IMPORTS), 7)

    def written(self, name, module, *arguments):
        """The file that a module of this folder prints."""
        path = self.folder / f"{name}.psv"
        if not path.exists():
            command = [sys.executable, "-m", f"tests.benchmarks.{module}", *map(str, arguments)]
            with path.with_suffix(".part").open("w") as file:
                subprocess.run(command, stdout=file, cwd=HERE.parent.parent, check=True)
            path.with_suffix(".part").rename(path)
        return path

    def history(self, rows, *options):
        return self.written(f"history-{rows}{''.join(options)}", "history", rows, "--plant", 50, *options)

    def shape(self, shape, jobs, first=1):
        return self.written(f"{shape}-{jobs}-{first}", "shapes", shape, jobs, "--first", first)

    def scaled(self, count):
        """A size that goes with a million rows, at the size of --rows."""
        return count * self.rows // 1_000_000

    def described(self, name, text):
        (self.folder / name).write_text(text)
        return "--scontrol", self.folder / name

    def audit(self, *source, store="store", start_from=None):
        shutil.rmtree(self.folder / store, ignore_errors=True)
        if start_from:  # A store's files are replaced and never changed, so links make a safe copy.
            shutil.copytree(start_from, self.folder / store, copy_function=os.link)
        return self.timed(*TRESAUDIT, "audit", *source, "--store", self.folder / store)

    @cached_property
    def long_history(self):
        """Ten times the rows, and the night that follows them."""
        whole, night = self.history(10 * self.rows + NIGHT_ROWS), self.folder / "night.psv"
        first = self.folder / "long.psv"
        with whole.open() as lines, first.open("w") as long, night.open("w") as last:
            last.write(header := next(lines))
            long.write(header)
            long.writelines(islice(lines, 10 * self.rows))
            for line in lines:
                if "." not in line.partition("|")[0]:
                    last.writelines([line, *lines])
                else:
                    long.write(line)
        return first, night

    @cached_property
    def long_store(self):
        if not (self.folder / "long").exists():
            self.audit(self.long_history[0], store="long")
        return self.folder / "long"

    def floor(self):
        source = self.history(self.rows)
        copy = (sys.executable, HERE / "floor.py", source, self.folder / "floor.parquet")
        self.compare("Whole audit, against floor.py", lambda: self.audit(source), lambda: self.timed(*copy), 7)

    def usage(self):
        pools = {name: Partition(*pool, history.NODE_GRES[name]) for name, pool in history.POOLS.items()}
        cluster = self.described("cluster.txt", describe(pools, history.SITE_TRES))
        full, plain = (self.history(self.rows, "--usage"), *cluster, *RATES), self.history(self.rows)
        title = "With usage columns, the cluster's description and rates, against none"
        self.compare(title, lambda: self.audit(*full, store="usage"), lambda: self.audit(plain), 7)

    def single(self):
        source = self.shape("plain", 1)
        self.against_imports("One job's audit", lambda: self.timed(*TRESAUDIT, "audit", source))

    def array(self):
        tasks = self.scaled(100_000)
        self.audit(self.shape("array", tasks), store="array")
        show = (*TRESAUDIT, "show", 1, "--store", self.folder / "array")
        self.against_imports(f"`show` of a {tasks:,}-task array", lambda: self.timed(*show))

    def flagged(self):
        findings, store = self.scaled(500_000), self.folder / "flagged"
        self.audit(self.shape("flagged", findings), "--quiet", store=store)
        night = (self.shape("plain", self.scaled(10_000), first=self.scaled(600_000) + 1), "--quiet")
        title = f"A night on a store with {findings:,} open findings, against an empty one"
        self.compare(title, lambda: self.audit(*night, start_from=store), lambda: self.audit(*night), 7)

    def scattered(self):
        jobs = self.scaled(60_000)
        wide, narrow = self.shape("scattered", jobs), self.shape("plain", jobs)
        cluster = self.described("nodes.txt", shapes.description())
        for title, options in (
            (f"{jobs:,} jobs on 100 to 300 scattered nodes each, against one node each", ()),
            ("The same with `--memory-mib 384`", ("--memory-mib", 384)),
            ("The same with the cluster's description", cluster),
            ("The same with the description and `--memory-mib 384`", (*cluster, "--memory-mib", 384)),
        ):
            self.compare(title, partial(self.audit, wide, *options), partial(self.audit, narrow, *options), 1)

    def again(self):
        long, short, store = self.long_history[0], self.history(self.rows), self.long_store
        title = "Ten times the rows into a store that has them, against a first audit of a tenth"
        self.compare(title, lambda: self.audit(long, start_from=store), lambda: self.audit(short), 1)

    def export(self):
        self.audit(self.history(3 * self.rows // 2), store="export")  # Seven rows in ten are steps.
        query = (*TRESAUDIT, "query", "from steps", "--store", self.folder / "export", "--format")
        for form in "CSV", "JSON":
            title = f"`query` of some {self.rows:,} rows as {form}, against Parquet"
            self.compare(title, partial(self.timed, *query, form.lower()), partial(self.timed, *query, "parquet"))

    def slurm2sql(self):
        if not shutil.which("slurm2sql"):
            return print("slurm2sql is not on PATH", file=sys.stderr)
        source, sheet, output = self.history(self.rows), self.folder / "history.csv", self.folder / "slurm2sql.db"
        with source.open() as lines, sheet.open("w") as file:
            csv.writer(file).writerows(line.rstrip("\n").split("|") for line in lines)
        theirs = ("slurm2sql", output, "--csv-input", sheet, "--quiet")
        return self.compare(
            "Whole audit, against slurm2sql", lambda: self.audit(source), lambda: self.timed(*theirs), 1
        )

    def awkward(self):
        source, awkward = self.history(self.rows), self.folder / "awkward.psv"
        with source.open() as lines, awkward.open("w") as file:
            changed = 0
            for number, line in enumerate(lines):
                if number > 100 * changed and "|case-" in line:
                    changed += 1
                    line = line.replace("|case-", "|a|case-" if changed % 2 else "|a\ncase-", 1)
                file.write(line)
        self.compare("A pipe or newline in 1%, against none", lambda: self.audit(awkward), lambda: self.audit(source))

    def tenfold(self):
        long, short = self.long_history[0], self.history(self.rows)
        self.compare("Ten times the rows", lambda: self.audit(long, store="long"), lambda: self.audit(short), 1)

    def night(self):
        night, store = self.long_history[1], self.long_store
        title = "A night into the long store, against an empty one"
        self.compare(title, lambda: self.audit(night, start_from=store), lambda: self.audit(night))

    def questions(self):
        month = ("query", "usage-by-account", "-S", "2025-01-01", "-E", "2025-02-01")
        for title, question in ("`show`", ("show", self.rows // 4)), ("A month's query", month):
            self.against_imports(title, partial(self.timed, *TRESAUDIT, *question, "--store", self.long_store))

    def bill(self):
        january = ("-S", "2025-01-01", "-E", "2025-02-01")
        self.audit(self.history(self.rows), *january, store="month")
        month = ("--store", self.folder / "month", *january)
        self.compare(
            "A month's `bill`, against `usage-by-account`",
            lambda: self.timed(*TRESAUDIT, "bill", *month, *RATES),
            lambda: self.timed(*TRESAUDIT, "query", "usage-by-account", *month),
            7,
        )

    def database(self):
        if os.geteuid() or not shutil.which("sacct"):
            return print("the lab needs root and Slurm", file=sys.stderr)
        lab = self.folder / "lab"
        subprocess.run([SLURM_LAB, "up", lab], check=True, stdout=subprocess.DEVNULL)
        try:
            rows = subprocess.Popen(
                [sys.executable, HERE / "history.py", str(self.rows), "--sql"], stdout=subprocess.PIPE
            )
            load = ["mariadb", "--no-defaults", "-S", lab / "mysql.sock", "slurm_acct_db"]
            subprocess.run(load, stdin=rows.stdout, stdout=subprocess.DEVNULL, check=True)
            url = f"mysql+pymysql://audit:audit@localhost/slurm_acct_db?unix_socket={lab}/mysql.sock"
            period = ("-S", "2025-01-01", "-E", "2026-01-01")
            sacct = (lab / "bin/sacct", "-a", "-D", "-P", *period, "-o", history.HEADER.replace("|", ","))
            return self.compare(
                "`--db`, against sacct", lambda: self.audit("--db", url, *period), lambda: self.timed(*sacct), 1
            )
        finally:
            subprocess.run([SLURM_LAB, "down", lab], check=True)
            shutil.rmtree(lab)


def main():
    names = [
        *("floor", "usage", "awkward", "single", "array", "flagged", "scattered", "export"),
        *("tenfold", "again", "night", "questions", "bill", "database", "slurm2sql"),
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="|".join(names))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="Keep the histories in this folder, and use those that it has.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
        benchmark = Benchmark((arguments.keep or Path(folder)).resolve(), arguments.rows, arguments.turns)
        print("| Work | tresaudit | Baseline | Ratio |\n|---|---|---|---|")
        for name in arguments.names or names:
            getattr(benchmark, name)()


if __name__ == "__main__":
    main()
