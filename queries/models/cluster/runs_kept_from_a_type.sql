/*
row = """
A run that has less of a type of GPU than its nodes. With Flags=explicit in gres.conf, which no description shows, \
so has one that holds them whole."""
kind = "view"
*/
select run from placed_runs p join snapshot_rows using (snapshot) join list_capacity own using (snapshot, node_set)
left join tres_entries e on e.set_id = alloc_set and e.tres = own.tres
left join tracked_tres tracked on tracked.snapshot = p.snapshot and tracked.tres = own.tres
-- A missing entry tells only if the type is known to have been tracked then.
where starts_with(own.tres, 'gres/gpu:') and coalesce(e.count < capacity, is_recorded and doubt is null)
