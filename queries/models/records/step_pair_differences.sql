/*
row = "A TRES of which the step of one of `step_pairs` has more than its job, or less where it should hold it all."
*/
with differences as materialized (
    select d.*, job.nodes as job_nodes
    from set_differences('step_pairs') d join step_pairs using (left_set, right_set)
    join tres_sets job on job.set_id = left_set
    where (right_count > coalesce(left_count, 0) or has_extern or has_batch and job.nodes = 1)
        -- Only the extern step is billed.
        and (tres <> 'billing' or right_count is not null or has_extern)
)
select d.* from differences d join tres_sets job on job.set_id = left_set
where job.text <> '' and right_set not in (select set_id from tres_sets where text = '')
    -- 20.11 gives a job only the types that it asked for, and its steps a type in any case.
    and not (type is not null and left_count is null
        and contains(lower(job.text), name || '=') and not contains(lower(job.text), name || ':'))
-- A typed entry that differs just as its total does is the same fault.
qualify type is null or not bool_or(type is null) over (partition by left_set, right_set, name, left_count, right_count)
