-- Step 3 of the merge: ReqTRES and AllocTRES. A blank or rounded string never replaces an exact one.

-- For each record and field, `left_set` is the first string that was final and `right_set` the latest.
create table first_and_latest_tres as
with fields as (
    select run, step, recency, observed_at, finished, 'ReqTRES' as field, req_set as set_id from observations
    union all
    select run, step, recency, observed_at, finished, 'AllocTRES', alloc_set from observations
)
select run, step, field,
    arg_max(set_id, preferring(text <> '', recency)) as right_set,
    coalesce(arg_max(set_id, preferring(finished, -recency)) filter (text <> ''), right_set) as left_set,
    count(*) filter (finished and text <> '') > 1 as was_finished,
    min(observed_at) filter (finished) as old_observed_at, max(observed_at) as new_observed_at
from fields join tres_sets using (set_id) group by run, step, field;

create table reread_pairs as select distinct left_set, right_set from first_and_latest_tres where left_set <> right_set;
create table reread_differences as from set_differences('reread_pairs');

create table merged_tres as
with compared as (
    select run, step, field, left_set, right_set,
        latest.is_rounded and not earlier.is_rounded and not exists (
            from reread_differences d where (d.left_set, d.right_set) = (t.left_set, t.right_set)
        ) as is_only_rounded
    from first_and_latest_tres t
    join tres_sets earlier on earlier.set_id = left_set
    join tres_sets latest on latest.set_id = right_set
), kept as (
    select run, step, field, if(is_only_rounded, left_set, right_set) as kept_set from compared
)
select run, step,
    max(kept_set) filter (field = 'ReqTRES') as req_set, max(kept_set) filter (field = 'AllocTRES') as alloc_set
from kept group by run, step;

insert into changes by name
select run, step, field, tres, coalesce(left_count, 0) as old_value, coalesce(right_count, 0) as new_value,
    old_observed_at, new_observed_at
from first_and_latest_tres join reread_differences using (left_set, right_set) where was_finished;
