-- For each cluster, the runs that are to be read again tonight. It follows the CTEs of the stored tables.
clusters as (
    select unnest($clusters::varchar[]) as cluster, unnest($starts::timestamptz[]) as window_start,
        unnest($last_places::varchar[]) as last_place
), watched as (
    -- An earlier release left its findings without a diagnosis, so those go first.
    select run_id, cluster, submit_time, if(cause_id is null, 1, 2) as queue
    from stored_findings where resolved_at is null and severity <> 'info'
    union all
    select run_id, cluster, submit_time, 2 from stored_repairs
), waiting as (
    select run_id, cluster, last_place, day_of(submit_time) as day,
        try_cast(split_part(run_id, ':', 2) as bigint) as job_id_raw, concat_ws(' ', min(queue), day, run_id) as place
    from watched join clusters using (cluster)
    where submit_time < window_start and job_id_raw is not null
    group by run_id, cluster, last_place, submit_time
), in_line as (
    select *, row_number() over (partition by cluster order by place <= last_place, place) as number from waiting
), first_in_line as (
    select *, min(number) over (partition by cluster, day) as first_of_day from in_line where number <= $most_runs
), by_day as (
    select *, dense_rank() over (partition by cluster order by first_of_day) as day_number from first_in_line
), in_turn as (
    from by_day qualify max(day_number) over (partition by cluster order by number) <= $most_days
)
select cluster, map_from_entries(list({key: run_id, value: job_id_raw})) as runs, arg_max(place, number) as last_place
from in_turn group by cluster
