/*
row = """
One TRES of a flagged run, with the count in each kind of record: null where the record lacks it, and the largest \
of the numbered steps'. `typed` is the sum of the job's typed entries."""
*/
with counts as (
    select run, record, tres, count, rounding, (set_id, tres) in (select (set_id, tres) from typed_sums) as is_typed_sum
    from flagged_records join tres_counts using (set_id) where not is_usage(name)
), by_record as (
    select run, tres, max(rounding) as rounding,
        max(count) filter (record = 'job' and not is_typed_sum) as job,
        max(count) filter (record = 'extern') as extern,
        max(count) filter (record = 'batch') as batch,
        max(count) filter (record = 'steps') as steps,
        max(count) filter (record = 'request') as request
    from counts group by run, tres
)
select * replace (if((run, tres) in (select (run, tres) from outdated_externs), job, extern) as extern),
    tres_name(tres) as name, tres_type(tres) as type,
    if(type is null, sum(job) filter (type is not null) over (partition by run, name), null)::bigint as typed
from by_record
