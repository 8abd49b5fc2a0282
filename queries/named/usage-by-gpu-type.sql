/*
summary = "GPU-hours by GPU type. GPUs without a recorded type have a row of their own, which is negative where types exceed the total."
*/
select part.type as gpu_type, count(*) filter (booking = 'recorded') as runs,
    recorded_hours(part.count, seconds, booking) as gpu_hours,
    corrected_hours(part.count, seconds) as corrected_gpu_hours,
    hours_difference(part.count, seconds, booking) as gpu_hours_difference,
    count(*) filter (is_unknown) as unknown_runs
from (select seconds, booking, is_unknown, unnest(by_type(alloc_tres, 'gres/gpu')) as part from bookings where gpus > 0)
group by 1 order by gpu_hours desc, 1
