/*
row = "What a node has of one TRES."
kind = "view"
*/
select snapshot, node, tres, count as capacity from snapshot_nodes join kind_capacity using (kind)
