-- Where sacct -T may have cut the files that the stored runs came from. The store keeps no list of files, but the runs
-- of one have the same `observed_at`, and several of them start or end at its edge.
insert into stored_edges
with stored as (
    select observed_at, start_time, end_time from job_rows where listing < 0 and may_be_cut_by_window(source)
), bounds as (
    select observed_at, min(start_time) as first_start, max(end_time) as last_end from stored group by observed_at
)
select observed_at, if(count(*) filter (start_time = first_start) > 1, first_start, null),
    if(count(*) filter (end_time = last_end) > 1, last_end, null)
from stored join bounds using (observed_at) group by observed_at, first_start, last_end;
