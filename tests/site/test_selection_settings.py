"""Specialized cores, exclusive partitions and the select plugins. The counts are those of jobs on Slurm 26.05.3."""

import pytest

from tests.support import alarms, answer, audited, queried, run

HEADER = "JobID|Cluster|Partition|State|Submit|Start|End|NodeList|ReqTRES|AllocTRES|SubmitLine\n"
CLUSTER = """NodeName=s1 CPUEfctv=14 CPUTot=16 RealMemory=64000 ThreadsPerCore=2 Gres=gpu:l4:2
NodeName=u1 CPUEfctv=28 CPUTot=32 RealMemory=64000 ThreadsPerCore=2 Gres=gpu:4
NodeName=f1 CPUEfctv=112 CPUTot=128 RealMemory=64000 ThreadsPerCore=2 Gres=gpu:l4:8
NodeName=f2 CPUEfctv=112 CPUTot=128 RealMemory=64000 ThreadsPerCore=2 Gres=gpu:l4:8
NodeName=c1 CPUEfctv=8 CPUTot=8 RealMemory=64000 ThreadsPerCore=1
PartitionName=all TotalNodes=5 Nodes=s1,u1,f[1-2],c1 OverSubscribe=NO
PartitionName=whole TotalNodes=4 Nodes=s1,u1,f[1-2] OverSubscribe=EXCLUSIVE
PartitionName=big TotalNodes=2 Nodes=f[1-2] JobDefaults=DefCpuPerGPU=4 TRESBillingWeights=CPU=1,Mem=1G
Configuration data as of 2024-12-01T00:00:00
ClusterName = lab
PriorityFlags =
AccountingStorageTRES = cpu,mem,node,billing,gres/gpu,gres/gpu:l4
"""
RATE = '[[rate]]\nunit = "SU"\ncharge = "billing * hours"'
LEDGER = "select tres, recorded_count, corrected_count from ledger where recorded_count <> corrected_count order by all"


def record(nodes, req, alloc, line="", partition="all", state="COMPLETED", hours=(0, 5)):
    start, end = (f"2025-01-01T{hour:02}:00:00" if hour is not None else "Unknown" for hour in hours)
    return f"1|lab|{partition}|{state}|{start}|{start}|{end}|{nodes}|{req}|{alloc}|{line}\n"


@pytest.mark.parametrize(
    ("partition", "option", "corrected"),
    [("all", "--exclusive", [("gres/gpu", 4, 6)]), ("whole", "", [("gres/gpu", 4, 6)]), ("all", "-n42", [])],
)
def test_whole_nodes_are_their_usable_cpus_by_the_option_or_the_partition(write, partition, option, corrected):
    held, line = "billing=42,cpu=42,gres/gpu:l4=2,gres/gpu=4,node=2", f"sbatch -N2 --gres=gpu:2 {option} job.sh"
    records = write("sacct", HEADER + record("s1,u1", "cpu=2,gres/gpu=4,node=2", held, line, partition))
    assert queried(LEDGER, records, scontrol=[write("scontrol", CLUSTER)]) == corrected


def cpus(count, nodes):
    return f"billing={count},cpu={count},node={nodes}" if count else f"node={nodes}"


@pytest.mark.parametrize(
    ("nodes", "before", "kept", "after", "held"),
    [
        pytest.param("f[1-2]", cpus(224, 2), "f1", 96, 112, id="short"),
        pytest.param("c1,f[1-2]", cpus(232, 3), "c1", 0, 8, id="none left"),
        pytest.param("f[1-2]", cpus(224, 2), "f1", 112, 112, id="right"),
        pytest.param("f[1-2]", cpus(192, 2), "f1", 96, 96, id="not whole nodes"),
    ],
)
def test_a_job_that_gives_up_specialized_nodes_keeps_its_own_cpus(write, nodes, before, kept, after, held):
    first = record(nodes, before, before, state="RESIZING")
    records = write("sacct", HEADER + first + record(kept, cpus(after, 1), cpus(after, 1), hours=(5, 9)))
    options = {"scontrol": [write("scontrol", CLUSTER)]}
    bugs = {finding["bug_id"] for finding in alarms(audited(records, **options)["findings"])}
    assert bugs == ({"resize-loses-specialized-cpus"} if held != after else set())
    assert queried(LEDGER, records, **options) == [(tres, after, held) for tres in ("billing", "cpu") if held != after]


def test_a_repair_of_the_first_records_hours_does_not_hide_the_lost_cpus(write):
    first = record("f[1-2]", cpus(224, 2), cpus(224, 2), state="RESIZING", hours=(0, 4))
    records = write("sacct", HEADER + first + record("f1", cpus(96, 1), cpus(96, 1), hours=(5, 9)))
    assert ("cpu", 96, 112) in queried(LEDGER, records, scontrol=[write("scontrol", CLUSTER)])


def test_a_later_job_with_the_id_of_one_that_shrank_is_left_alone(write):
    first = record("f[1-2]", cpus(224, 2), cpus(224, 2), state="RESIZING")
    shrunk = record("f1", cpus(112, 1), cpus(112, 1), hours=(5, 9))
    records = write("sacct", HEADER + first + shrunk + record("f2", cpus(96, 1), cpus(96, 1), hours=(20, 22)))
    assert queried(LEDGER, records, scontrol=[write("scontrol", CLUSTER)]) == []


@pytest.mark.parametrize(
    ("sharing", "found"),
    [("OverSubscribe=YES", []), ("OverSubscribe=YES Exclusive=NO", []), ("OverSubscribe=OK", ["tres-per-differs"])],
)
def test_a_partition_that_forces_sharing_hides_that_a_job_has_whole_nodes(write, sharing, found):
    held = "cpu=14,gres/gpu:l4=2,gres/gpu=2,node=1"
    records = write("sacct", HEADER + record("s1", "cpu=1,gres/gpu=1,node=1", held, state="RUNNING", hours=(0, None)))
    shown = f"""JobId=1 JobName=a
   JobState=RUNNING SubmitTime=2025-01-01T00:00:00 StartTime=2025-01-01T00:00:00
   AllocTRES={held}
   {sharing}
   TresPerNode=gres/gpu:1
"""
    result = audited(records, scontrol=[write("job", shown)], only="tres-per-differs")
    assert [finding["check_id"] for finding in result["findings"]] == found


@pytest.mark.parametrize(("plugin", "cause"), [("linear", "linear-selection"), ("cons_tres", "job-count-wrong")])
def test_select_linear_is_named_where_it_books_no_gpu(write, plugin, cause):
    records = write("sacct", HEADER + record("s1", "cpu=1,gres/gpu=1,node=1", cpus(14, 1), "sbatch --gres=gpu:1 a"))
    options = {"scontrol": [write("scontrol", f"{CLUSTER}SelectType = select/{plugin}\n")]}
    assert {finding["cause_id"] for finding in alarms(audited(records, **options)["findings"])} == {cause}
    assert queried("select basis from ledger where tres = 'gres/gpu'", records, **options) == [("estimated",)]


def test_specialized_cores_are_no_capacity(write):
    records = write("sacct", HEADER + record("c1", cpus(8, 1), cpus(8, 1)))
    period = ["-S", "2025-01-01T00:00", "-E", "2025-01-01T01:00"]
    rows = answer("query", "occupancy", "--from", records, "--scontrol", write("scontrol", CLUSTER), *period)
    assert {row["tres"]: row["capacity_hours"] for row in rows}["cpu"] == 14 + 28 + 2 * 112 + 8


@pytest.mark.parametrize(
    ("setting", "options", "billing"),
    [
        ("", "--gres=gpu:2 --mem=8G", 16),
        ("", "--gres=gpu:2 --mem=8G -c1", 9),
        ("", "--gres=gpu:2 --mem=8G --cpus-per-gpu=2", 12),
        ("", "--exclusive --mem=8G", 120),
        ("SelectTypeParameters = CR_CPU", "-c4 --mem=8G", 4),
        ("SelectType = select/linear", "-n1 --mem=8G", 112),
        ("SelectType = select/linear\nSelectTypeParameters = CR_MEMORY", "-n1 --mem=8G", 120),
    ],
)
def test_the_charge_that_a_line_can_expect(write, setting, options, billing):
    site = ["--scontrol", write("scontrol", f"{CLUSTER}{setting}\n"), "--config", write("config", RATE)]
    assert (
        answer("explain", *site, "--", "sbatch", "-p", "big", *options.split(), "a")["charges"][0]["amount"] == billing
    )


@pytest.mark.parametrize(("partitions", "gpus"), [("big", 1), ("whole", 8), ("big,whole", None)])
def test_a_job_that_may_land_in_an_exclusive_partition_has_no_certain_count(write, partitions, gpus):
    line = ["sbatch", "-p", partitions, "-w", "f1", "--gres=gpu:1", "--wrap=true"]
    expected = answer("explain", "--scontrol", write("scontrol", CLUSTER), "--", *line)["expected"]
    assert expected["job"].get("gres/gpu") == gpus


@pytest.mark.parametrize(
    ("setting", "has_cons_tres"),
    [
        ("", True),
        ("SelectType = select/cons_tres", True),
        ("SelectType = select/cray_aries\nSelectTypeParameters = CR_CORE,OTHER_CONS_TRES", True),
        ("SelectType = select/cons_res", False),
        ("SelectType = select/linear", False),
    ],
)
@pytest.mark.parametrize(
    ("options", "needs_it"),
    [
        ("--gres=gpu:1 -c2", False),
        ("--gpus-per-node=1", False),
        ("--gpus=1", True),
        ("--gpus=0", True),
        ("-n1 --gpus-per-task=1", True),
        ("--gres=gpu:1 --cpus-per-gpu=2", True),
        ("--gres=gpu:1 --mem-per-gpu=1G", True),
    ],
)
def test_the_options_that_need_cons_tres(write, setting, has_cons_tres, options, needs_it):
    site = write("scontrol", f"{CLUSTER}{setting}\n")
    explained = answer("explain", "--scontrol", site, "--", "sbatch", "-p", "big", *options.split(), "--wrap=true")
    assert explained["valid"] == (has_cons_tres or not needs_it)


@pytest.mark.parametrize("name", ["occupancy", "occupancy-per-day"])
@pytest.mark.parametrize(("members", "is_told"), [("c1", False), ("c[1-2]", True)])
def test_occupancy_says_why_it_has_no_capacity(write, name, members, is_told):
    records = write("sacct", HEADER + record("c1", cpus(8, 1), cpus(8, 1)))
    site = write("scontrol", CLUSTER.replace(",c1 ", f",{members} "))
    told = run("query", name, "--from", records, "--scontrol", site).stderr
    assert ("every node that its partitions name" in told) == is_told


def test_a_ticket_keeps_the_specialized_cores(write):
    records = write("sacct", HEADER + record("s1", cpus(14, 1), cpus(14, 1)))
    ticket = run("ticket", "1", "--from", records, "--scontrol", write("scontrol", CLUSTER)).stdout
    assert "NodeName=s1 CPUs=16 ThreadsPerCore=2 CpuSpecList=0-1 " in ticket
