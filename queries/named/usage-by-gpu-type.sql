/*
summary = "GPU-hours by GPU type. GPUs without a recorded type have a row of their own."
*/
select part.type as gpu_type, count(*) as runs, sum(part.count * seconds) / 3600 as gpu_hours
from (select seconds, unnest(by_type(alloc_tres, 'gres/gpu')) as part from usage where gpus > 0)
group by all order by gpu_hours desc, 1
