/*
symptom = """
A job that holds a GRES both on nodes that give it a type and on nodes that do not is recorded with the untyped \
nodes' count as its total."""
spoils = "charge"
charge = """
Too low: the GRES on the typed nodes, and the billing that they weigh, are left out. The job's numbered steps have \
the right count."""
workaround = """
Give the GRES a Type on every node, in slurm.conf and gres.conf, or keep typed and untyped nodes in separate \
partitions."""
first_affected = "23.02.4"
introduced_by = ["d62c31da95"]
reproduced = [
    "23.02-healthy", "23.11-healthy", "24.05-healthy", "24.11-healthy", "25.05-healthy", "25.11-healthy",
    "26.05-healthy",
]
exposed = "Clusters with a partition in which some nodes give a GRES a type and others do not."
hardware = "typed-and-untyped"
cause = "A job on typed and untyped nodes is booked too low"
explains = [
    "batch-share-does-not-fit", "batch-share-impossible", "batch-share-uneven", "controller-differs",
    "expectation-unmet", "gres-below-request", "gres-differs-from-command", "per-gpu-differs-from-command",
    "policy-violated", "probe-count-differs", "step-exceeds-job",
    "step-gres-differs-from-command", "step-types-differ", "tres-per-differs", "typed-exceeds-untyped",
    "whole-nodes-short-of-gpus",
]
*/
-- CPUs and memory that were asked for with each GPU only seem wrong beside a total that is too low.
select finding_id, format('A job on typed and untyped nodes is booked with too little {}', total.tres) as cause,
    if(name = total.tres, null, 0) as hours_at_stake
from open_findings f join undercounted_totals total using (run)
where name = total.tres
    or total.tres = 'gres/gpu' and name in ('cpu', 'mem')
        and check_id in ('per-gpu-differs-from-command', 'tres-per-differs')
