"""Write synthetic sacct text of a shape that real sites have, and a tidy history lacks.

  plain      one-node GPU jobs, each with a batch and an extern step
  scattered  every job on 100 to 300 of 2,000 nodes, and no two on the same ones
  flagged    every batch step holds more CPUs than its job
  array      all jobs are tasks of array 1

Three rows a job and 10,000 jobs a day from 2025-01-01. Job N is the same whatever --first is.
"""

import argparse
import random
import sys
from itertools import groupby

from tests.benchmarks.description import Partition, describe
from tests.benchmarks.history import EPOCH

HEADER = (
    "JobID|JobIDRaw|DBIndex|Cluster|Partition|Account|User|State|Submit|Start|End|ElapsedRaw|NNodes|NodeList|"
    "ReqTRES|AllocTRES"
)
NODES = 2000


def description():
    return describe({"gpu": Partition("n", NODES, "gpu:a100:4")}, ["gres/gpu", "gres/gpu:a100"])


def host_list(numbers):
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    ranges = ",".join(f"{run[0]:04}" if len(run) == 1 else f"{run[0]:04}-{run[-1]:04}" for run in runs)
    return f"n{ranges}" if len(numbers) == 1 else f"n[{ranges}]"


def tres(nodes, cpus=8):
    return f"cpu={cpus * nodes},gres/gpu:a100={nodes},gres/gpu={nodes},mem={4096 * nodes}M,node={nodes}"


def hosts_of(shape, n):
    if shape != "scattered":
        return [n % NODES + 1]
    rng = random.Random(n)
    return sorted(rng.sample(range(1, NODES + 1), rng.randrange(100, 300)))


def job_lines(shape, n):
    hosts, start, account = hosts_of(shape, n), EPOCH + int(n * 8.64) + 5, f"p{n % 50}"
    job, raw, submit = (f"1_{n}", n + 1, EPOCH) if shape == "array" else (n, n, start - 5)
    times, nodes = f"{start}|{start + 7}|7", f"{len(hosts)}|{host_list(hosts)}"
    whole, batch = f"billing={8 * len(hosts)},{tres(len(hosts))}", tres(1, 11 if shape == "flagged" else 8)
    yield f"{job}|{raw}|{n}|lab|gpu|{account}|u{n % 300}|COMPLETED|{submit}|{times}|{nodes}|{whole}|{whole}\n"
    yield f"{job}.batch|{raw}.batch|{n}|lab||{account}||COMPLETED|{start}|{times}|1|n{hosts[0]:04}||{batch}\n"
    yield f"{job}.extern|{raw}.extern|{n}|lab||{account}||COMPLETED|{start}|{times}|{nodes}||{whole}\n"


def lines(shape, jobs, first=1):
    yield HEADER + "\n"
    for n in range(first, first + jobs):
        yield from job_lines(shape, n)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shape", choices=["plain", "scattered", "flagged", "array"])
    parser.add_argument("jobs", type=int)
    parser.add_argument("--first", type=int, default=1)
    args = parser.parse_args()
    sys.stdout.writelines(lines(args.shape, args.jobs, args.first))


if __name__ == "__main__":
    main()
