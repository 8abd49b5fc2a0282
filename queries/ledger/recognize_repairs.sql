-- Holds the stored repairs, and what the ledger said before this reading, against the records as they are now.
create or replace table compared_repairs as
with candidates as (
    select *, false as is_new from repairs_before
    union all by name
    select *, true as is_new from awaited_repairs
)
select c.*, run, coalesce(selected, false) as is_read,
    case field when 'Start' then epoch(start_time) when 'End' then epoch(end_time) end::bigint as present_time,
    coalesce(present_time, of_job.count, 0) as present_value, coalesce(of_extern.count, 0) as extern_count
from candidates c left join job_rows j using (run_id)
left join (select run, alloc_set as extern_set from step_rows where step = 'extern') using (run)
left join tres_entries of_job on of_job.set_id = j.alloc_set and of_job.tres = lower(c.tres)
left join tres_entries of_extern on of_extern.set_id = extern_set and of_extern.tres = lower(c.tres);

-- A value that is back where it was undoes that repair, and any that built on it.
insert into known_repairs by name
select * exclude (is_new, is_read, present_time) from compared_repairs
qualify if(is_new, is_read and present_value = new_value, not bool_or(
    is_read and not is_new and present_value = coalesce(old_value, 0)
) over (partition by run_id, field, tres order by repaired_at));
