/*
row = "A TRES in which one of `step_pairs` differs."
*/
with differences as materialized (
    select d.* from set_differences('step_pairs') d join step_pairs using (left_set, right_set)
    -- Only the extern step is billed.
    where tres <> 'billing' or right_count is not null or has_extern
), of_allocated_jobs as materialized (
    select d.*, job.nodes as job_nodes,
        contains(lower(job.text), name || '=') and not contains(lower(job.text), name || ':') as job_has_no_types
    from differences d join tres_sets job on job.set_id = left_set
    where job.text <> '' and right_set not in (select set_id from tres_sets where text = '')
)
select * exclude (job_has_no_types) from of_allocated_jobs
-- 20.11 gives a job only the types that it asked for, and its steps a type in any case.
where not (type is not null and left_count is null and job_has_no_types)
-- A typed entry that differs just as its total does is the same fault.
qualify type is null or not bool_or(type is null) over (partition by left_set, right_set, name, left_count, right_count)
