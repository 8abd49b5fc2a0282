/*
summary = "The jobs that asked for a TRES and are recorded with another count of it."
parameters = { tres = { default = "gres/gpu" } }
*/
with counts as (
    select *, total_of(req_tres, wanted) as requested, total_of(alloc_tres, wanted) as allocated
    from jobs, (select full_tres_name($tres) as wanted)
    where alloc_tres is not null
)
select cluster, job_id, "user", account, start_time, requested, allocated, alloc_tres
from counts where requested > 0 and requested <> allocated order by start_time, job_id
