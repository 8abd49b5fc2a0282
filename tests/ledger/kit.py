"""Small records with one fault each."""

HEADER = "JobID|Cluster|Partition|Account|State|Submit|Start|End|Timelimit|NodeList|ReqTRES|AllocTRES|SubmitLine\n"
CLUSTER = """NodeName=g1 CPUTot=16 RealMemory=64000 ThreadsPerCore=1 Gres=gpu:a100:2
NodeName=old1 CPUTot=16 RealMemory=64000 ThreadsPerCore=1 Gres=gpu:4
PartitionName=gpu TotalNodes=2 Nodes=g1,old1 TRESBillingWeights=CPU=1,GRES/gpu=10
Configuration data as of 2024-12-01T00:00:00
ClusterName = lab
PriorityFlags =
AccountingStorageTRES = cpu,mem,node,billing,gres/gpu,gres/gpu:a100
"""


def record(id, alloc, req="", nodes="old1", line="", state="COMPLETED", start="01T00", end="01T10", limit=""):
    start, end = (f"2025-01-{time}:00:00" if time else "Unknown" for time in (start, end))
    submit = "2024-12-31T23:59:59"
    return f"{id}|lab|gpu|physics|{state}|{submit}|{start}|{end}|{limit}|{nodes}|{req}|{alloc}|{line}\n"


def gpus(count, more=""):
    return f"{more}cpu=2,gres/gpu={count},node=1"


def job_with(job=2, request=2, batch=2, extern=2, step=2):
    counts = {"1.batch": batch, "1.extern": extern, "1.0": step}
    steps = (record(id, gpus(count)) for id, count in counts.items() if count)
    return record(1, gpus(job), gpus(request) if request else "cpu=2,node=1") + "".join(steps)


UNDERCOUNT = record(
    1, "billing=12,cpu=2,gres/gpu:a100=1,gres/gpu=1,node=2", "billing=22,cpu=2,gres/gpu=2,node=2", "g1,old1"
)
