/*
row = "A job's AllocTRES and that of a step which differs from it, once for each such pair."
*/
select job_alloc_set as left_set, alloc_set as right_set, bool_or(step = 'extern') as has_extern,
    bool_or(step in ('batch', 'interactive')) as has_batch
from job_steps where sets_differ(job_alloc_set, alloc_set)
group by all
