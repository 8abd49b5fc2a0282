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
*/
