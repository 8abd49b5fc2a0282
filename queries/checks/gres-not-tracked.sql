/*
summary = "Nodes have a GRES that AccountingStorageTRES does not list."
severity = "warning"
needs = ["nodes and config"]
rechecked = """
exists (from compared_clusters c where c.cluster is not distinct from finding.cluster
    and (not hides_nodes or list_contains(tracked, finding.tres)))"""
why = "Its use is in no record, so it cannot be billed, limited or audited, now or later."
exceptions = "A type, or a GRES other than GPUs, MPS and shards, is only noted. A no_consume GRES is passed."
remedy = "Add it to AccountingStorageTRES in slurm.conf, and restart slurmctld."
*/
select cluster, tres, 'tracked' as expected, 'the nodes'' Gres' as expected_from, 'not tracked' as actual,
    if(is_device(tres), 'warning', 'info') as severity, tres || ' is not tracked' as cause,
    format('{} is on {} of the nodes, and not in AccountingStorageTRES', tres, sum(nodes)::bigint) as message
from untracked_gres group by cluster, tres
