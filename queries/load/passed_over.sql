-- The runs that a filter may have missed because their export lacked its column. Slurm can leave a field empty, but
-- hardly for all of a busy day, or for most of an export. A run that another export had too keeps its value.
with days as (
    select cluster, observed_at, count(*) as runs, not bool_or(has_value) as lacks_values,
        count(*) filter (may_be_wanted and (elapsed_s > 0 or start_time < end_time)) as passed_over
    from exported_jobs where source = 'file' group by cluster, observed_at, day_number(submit_time)
), exports as (
    select sum(passed_over) filter (lacks_values) as passed_over from days group by cluster, observed_at
    having bool_or(lacks_values and runs >= 20) or sum(runs) filter (lacks_values) > sum(runs) / 2
)
select sum(passed_over)::bigint from exports
