"""Write a synthetic, self-consistent Slurm history of any size.

  history.py ROWS > history.psv                     sacct --parsable2 text, times in UTC
  history.py ROWS --plant 50 --truth ids.txt > ...  50 jobs whose batch step has too many CPUs
  history.py ROWS --usage > ...                     with what each step used
  history.py ROWS --sql | mariadb slurm_acct_db     the same records, into a fresh lab's tables

About 3.3 rows a job and 10,000 jobs a day from 2025-01-01. No node is ever over capacity.
"""

import argparse
import random
import sys
import time

HEADER = (
    "JobID|JobIDRaw|DBIndex|Cluster|Partition|Account|User|QOS|State|ExitCode|Submit|Eligible|Start|End|"
    "Elapsed|Suspended|Timelimit|NNodes|NodeList|NCPUS|NTasks|ReqTRES|AllocTRES|JobName|SubmitLine"
)
USAGE_HEADER = "TotalCPU|TRESUsageInTot|TRESUsageInMax|ConsumedEnergyRaw"
EPOCH = 1735689600
POOLS = {"cpu": ("c", 1600), "a100": ("a", 400), "v100": ("v", 200)}
NODE_GRES = {"cpu": "(null)", "a100": "gpu:a100:4,mps:a100:400", "v100": "gpu:v100:4"}
STEP_IDS = {"batch": -5, "extern": -4}
STATES = {"COMPLETED": 3, "FAILED": 5}
BUILT_IN = {"cpu": 1, "mem": 2, "node": 4, "billing": 5}
SITE_TRES = ["gres/gpu", "gres/gpu:a100", "gres/gpu:v100", "gres/mps", "gres/mps:a100"]


def jobs(rng):
    """Yield jobs forever. Each takes the next free nodes of its pool, in turn."""
    free = {pool: [0] * size for pool, (_, size) in POOLS.items()}
    cursor = dict.fromkeys(POOLS, 0)
    for n in range(1, 10**9):
        pool = rng.choices(list(POOLS), (70, 22, 8))[0]
        prefix, size = POOLS[pool]
        nodes = rng.choices((1, 2, 4, 8, 16), (85, 7, 4, 3, 1))[0]
        first = cursor[pool] if cursor[pool] + nodes <= size else 0
        cursor[pool] = first + nodes
        submit = EPOCH + int(n * 8.64)
        start = max(submit + rng.randrange(600), *free[pool][first : first + nodes])
        end = start + 20 + min(int(rng.expovariate(1 / 1500)), 7000)
        free[pool][first : first + nodes] = [end] * nodes
        cpus = rng.choice((1, 2, 4, 4, 8, 8, 12, 16, 24, 32, 48, 64))
        mem = rng.choice((1024, 2048, 4096, 8000, 16384, 32768)) if rng.random() < 0.8 else rng.randrange(5, 2000) * 100
        gres, option = {}, ""
        if pool == "a100" and rng.random() < 0.2:
            share = rng.randrange(1, 101)
            gres, option = {"gres/mps": share, "gres/mps:a100": share}, f" --gres=mps:{share}"
        elif pool != "cpu":
            count = rng.choice((1, 1, 2, 4))
            gres, option = {"gres/gpu": count, f"gres/gpu:{pool}": count}, f" --gres=gpu:{count}"
        user = int(rng.paretovariate(0.6)) % 2000
        yield {
            "id": n,
            "pool": pool,
            "nodes": nodes,
            "submit": submit,
            "start": start,
            "end": end,
            "user": user,
            "hosts": [f"{prefix}{i + 1:04}" for i in (first, first + nodes - 1)],
            "share": {"cpu": cpus, "mem": mem, "node": 1, **gres},
            "state": "FAILED" if rng.random() < 0.08 else "COMPLETED",
            "steps": rng.choices((0, 1, 2, 8), (78, 17, 4, 1))[0],
            "line": f"sbatch -p {pool} -N{nodes} -c{cpus} --mem={mem}M{option} -t 120 runs/{user}/case-{n}.sh",
        }


def records(job, planted):
    """The job and its steps as (step, start, end, nodes, node list, requested, allocated, submit line)."""
    nodes, (low, high), start, end = job["nodes"], job["hosts"], job["start"], job["end"]
    hosts = low if nodes == 1 else f"{low[0]}[{low[1:]}-{high[1:]}]"
    total = {name: count * nodes for name, count in job["share"].items()}
    billed = {**total, "billing": total["cpu"]}
    batch = {**job["share"], "cpu": total["cpu"] + 3} if planted else job["share"]
    yield "", start, end, nodes, hosts, {k: v for k, v in billed.items() if ":" not in k}, billed, job["line"]
    yield "batch", start, end, 1, low, {}, batch, ""
    yield "extern", start, end, nodes, hosts, {}, billed, ""
    for i in range(job["steps"]):
        span = (end - start) // job["steps"]
        yield str(i), start + i * span, start + (i + 1) * span, nodes, hosts, {}, total, f"srun ./solve --part {i}"


def stamp(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def tres_text(tres):
    def shown(name, count):
        if name != "mem":
            return count
        return f"{count}M" if count < 1024 or count % 512 else f"{count / 1024:.2f}G".replace(".00", "")

    return ",".join(sorted(f"{name}={shown(name, count)}" for name, count in tres.items()))


def text_row(job, step, start, end, nodes, hosts, req, alloc, line):
    name = f"{job['id']}.{step}" if step else job["id"]
    pool, user, qos, limit = ("",) * 4 if step else (job["pool"], f"u{job['user']}", "normal", "02:00:00")
    submit = stamp(start if step else job["submit"])
    label = step if step in STEP_IDS else "solve" if step else f"case-{job['id']}.sh"
    return (
        f"{name}|{name}|{job['id']}|lab|{pool}|p{job['user'] % 150}|{user}|{qos}|{job['state']}|"
        f"{int(job['state'] == 'FAILED')}:0|{submit}|{submit}|{stamp(start)}|{stamp(end)}|{stamp(end - start)[11:]}|"
        f"00:00:00|{limit}|{nodes}|{hosts}|{alloc['cpu']}|{nodes if step else ''}|{tres_text(req)}|"
        f"{tres_text(alloc)}|{label}|{line}\n"
    )


def clock(seconds):
    days, rest = divmod(int(seconds), 86400)
    return f"{f'{days}-' if days else ''}{stamp(rest)[11:]}"


def usage_text(rng, step, seconds, nodes, share):
    """The fields of USAGE_HEADER, nearly all distinct. A step has one task on each node."""
    cpu = rng.random() * (0.01 if step == "extern" else seconds * share["cpu"])
    minutes, milliseconds = divmod(int(cpu * nodes * 1000), 60_000)
    total_cpu = clock(cpu * nodes) if minutes >= 60 else f"{minutes:02}:{milliseconds / 1000:06.3f}"
    joules = rng.randrange(200, 900) * seconds
    if not step:
        return f"{total_cpu}|||{joules * nodes}"
    kib, disk, util = rng.randrange(1, share["mem"] * 1024), rng.randrange(10**9), rng.randrange(1, 101)

    def sampled(tasks):
        gpu = f"gres/gpumem={util * 300 * tasks}M,gres/gpuutil={util * tasks}," if "gres/gpu" in share else ""
        memory = f"mem={kib * tasks}K,pages=0,vmem={2 * kib * tasks}K"
        return f"cpu={clock(cpu * tasks)},energy={joules * tasks},fs/disk={disk * tasks},{gpu}{memory}"

    return f"{total_cpu}|{sampled(nodes)}|{sampled(1)}|{joules * nodes}"


def usage_row(rng, job, step, start, end, nodes, *rest):
    usage = usage_text(rng, step, end - start, nodes, job["share"])
    return f"{text_row(job, step, start, end, nodes, *rest).rstrip()}|{usage}\n"


def sql_row(job, step, start, end, nodes, hosts, req, alloc, line):
    def ids(tres):
        site = "".join(f",',',@t{SITE_TRES.index(k)},'={v}'" for k, v in tres.items() if k in SITE_TRES)
        return "concat('" + ",".join(f"{i}={tres[k]}" for k, i in BUILT_IN.items() if k in tres) + f"'{site})"

    outcome = f"{STATES[job['state']]},{256 * (job['state'] == 'FAILED')}"
    common = f"{outcome},{start},{end},{nodes},'{hosts}',{ids(alloc)},'{line}'"
    if step:
        label = step if step in STEP_IDS else "solve"
        return f"({job['id']},{STEP_IDS.get(step, step)},'{label}',{nodes},{common})"
    return (
        f"({job['id']},{job['id']},'case-{job['id']}.sh','{job['pool']}','p{job['user'] % 150}',{10000 + job['user']},"
        f"1,120,20,{req['cpu']},4294967294,{job['submit']},{job['submit']},{ids(req)},{common})"
    )


def write_sql(rows):
    common = "state,exit_code,time_start,time_end,nodes_alloc,nodelist,tres_alloc,submit_line"
    heads = {
        True: f"insert into lab_step_table (job_db_inx,id_step,step_name,task_cnt,{common}) values ",
        False: "insert into lab_job_table (job_db_inx,id_job,job_name,`partition`,account,id_user,id_qos,timelimit,"
        f"flags,cpus_req,het_job_offset,time_submit,time_eligible,tres_req,{common}) values ",
    }
    print("set sql_mode='';")
    for i, name in enumerate(SITE_TRES):
        print(f"select id into @t{i} from tres_table where type='gres' and name='{name[5:]}';")
    pending = {True: [], False: []}
    for row in rows:
        batch = pending[bool(row[1])]
        batch.append(sql_row(*row))
        if len(batch) == 2000:
            print(heads[bool(row[1])] + ",".join(batch) + ";")
            batch.clear()
    for is_step, batch in pending.items():
        if batch:
            print(heads[is_step] + ",".join(batch) + ";")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", type=int)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plant", type=int, default=0)
    parser.add_argument("--truth", type=argparse.FileType("w"))
    parser.add_argument("--sql", action="store_true")
    parser.add_argument("--usage", action="store_true")
    args = parser.parse_args()
    planted = set(random.Random(args.seed).sample(range(1, args.rows // 4), args.plant))
    if args.truth:
        args.truth.writelines(f"{n}\n" for n in sorted(planted))

    def rows():
        count = 0
        for job in jobs(random.Random(args.seed)):
            for record in records(job, job["id"] in planted):
                count += 1
                yield job, *record
            if count >= args.rows:
                return

    if args.sql:
        write_sql(rows())
    elif args.usage:
        print(f"{HEADER}|{USAGE_HEADER}")
        rng = random.Random(args.seed)
        sys.stdout.writelines(usage_row(rng, *row) for row in rows())
    else:
        print(HEADER)
        sys.stdout.writelines(text_row(*row) for row in rows())


if __name__ == "__main__":
    main()
