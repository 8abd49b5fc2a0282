/*
summary = "The memory or GPU use of all of a step's tasks is less than that of one of them."
severity = "warning"
needs = ["usage totals and maxima"]
why = "TRESUsageInTot is the sum of the tasks' peaks. If it is too low, the job looks more wasteful than it was."
exceptions = """
The extern step, whose total has only the last sample of an adopted process that ended early. A difference that \
sacct's rounding explains."""
remedy = "Read TRESUsageInMax. `efficiency` leaves the figure out. The job's charge is not affected."
*/
with figures as (
    select run, step, unnest([
        {tres: 'mem', total: total_rss_mib, maximum: max_rss_mib, unit: ' MiB', is_wrong: is_memory_total_short},
        {tres: 'gres/gpuutil', total: total_gpu_util, maximum: max_gpu_util, unit: '%', is_wrong: is_gpu_total_short}
    ], recursive := true)
    from judged_steps_of('step_rows') where is_memory_total_short or is_gpu_total_short
)
select run_id, step, tres, format('at least {:.0f}', maximum) as expected, 'the largest task' as expected_from,
    format('{:.0f}', total) as actual, 0 as hours_at_stake,
    format('A step''s total of {} is below its maximum', tres) as cause,
    format('{} has a total {} of {:.0f}{}, but one task alone had {:.0f}{}',
        record_name(step), tres, total, unit, maximum, unit) as message
from figures join job_rows using (run) where is_wrong
