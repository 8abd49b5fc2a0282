/*
row = """
The command line of a job or numbered step that may have an option which a check reads. The option parser decides \
what it has; this only spares it the other lines."""
kind = "view"
*/
with records as (
    select run, null::varchar as step, component_of(job_id) as component,
        alloc_set, coalesce(j.submit_line, e.submit_line) as submit_line, coalesce(j.job_name, e.job_name) as job_name,
        false as may_inherit
    from job_rows j left join (from erased_lines where step is null) e using (run)
    union all
    select run, step, null, alloc_set, coalesce(s.submit_line, e.submit_line) as line, coalesce(step_name, e.job_name),
        run in (select run from job_rows join tres_sets on set_id = alloc_set where gpus + mps + shards > 0)
    from step_rows s left join erased_lines e using (run, step) where is_numbered(step) and line is not null
)
select run, step, component, coalesce(nodes, 0) as nodes, submit_line, job_name
from records join tres_sets on set_id = alloc_set
where text <> '' and case
    when may_inherit then true
    -- Its partitions matter only to a job that is not billed.
    when step is null and billing is null and contains(submit_line, ',') then true
    else regexp_matches(submit_line, ' --(g|ex[ct]|overc|core-|thread|hint)| -[a-zA-Z]*[GOS]|-per-g|tres')
end
