/*
row = "A run on described nodes whose command line asks for them whole, and that was not kept from any type of GPU."
kind = "view"
*/
with kept_from_a_type as (
    -- With Flags=explicit in gres.conf, a job gets only those that it asks for. No description shows that flag.
    select run from placed_runs p join snapshot_rows using (snapshot) join list_capacity own using (snapshot, node_set)
    left join tres_entries e on e.set_id = alloc_set and e.tres = own.tres
    left join tracked_tres tracked on tracked.snapshot = p.snapshot and tracked.tres = own.tres
    -- A missing entry tells only if the type is known to have been tracked then.
    where starts_with(own.tres, 'gres/gpu:') and coalesce(e.count < capacity, is_recorded and doubt is null)
)
select run from jobs_with_option(['exclusive']) semi join placed_runs using (run) anti join kept_from_a_type using (run)
