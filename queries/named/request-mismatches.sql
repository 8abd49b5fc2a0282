/*
summary = "The jobs that asked for a TRES and are recorded with another count of it."
parameters = { tres = { default = "gres/gpu" } }
*/
with counts as (
    select *, total_of(req_tres, $tres) as requested, total_of(alloc_tres, $tres) as allocated from jobs where alloc_tres is not null
)
select cluster, job_id, "user", account, start_time, requested, allocated, alloc_tres
from counts where requested > 0 and requested <> allocated order by start_time, job_id
