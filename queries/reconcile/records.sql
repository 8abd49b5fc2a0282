-- `listed` is what sacct gave. The tables were read before it, as `earlier`, and after it, as `later`.
create macro spelt(counts) as
    array_to_string(list_sort([entry.key || '=' || entry.value for entry in map_entries(counts)]), ',');
create macro ascii_only(text) as regexp_replace(text, '[^\x00-\x7f]', '', 'g');

create macro compared(records) as table
select run_id, coalesce(step, '') as step, cluster, job_id, selected, "user", account, start_time, end_time, eligible_time, submit_time,
    {
        JobID: job_id, DBIndex: db_index::varchar, State: state, Eligible: eligible_time::varchar, Start: start_time::varchar,
        "End": end_time::varchar, Elapsed: if(end_time is null, null, elapsed_s::varchar),
        Suspended: if(end_time is null, null, suspended_s::varchar), Timelimit: time_limit_s::varchar, NNodes: nodes::varchar,
        NodeList: node_list, NTasks: tasks::varchar, ReqTRES: spelt(req_tres), AllocTRES: spelt(alloc_tres),
        "User": if(step is null, "user", null), Account: account, "Partition": if(step is null, "partition", null), QOS: qos,
        JobName: coalesce(job_name, step_name), "Constraints": "constraints", SubmitLine: submit_line
    } as fields
from query_table(records);

create table pairs as
select run_id, step, l.fields as listed, t.fields as tables, coalesce(t.cluster, l.cluster) as cluster,
    coalesce(t.job_id, l.job_id) as job_id, coalesce(t.account, l.account) as account, t."user", t.start_time, t.end_time,
    t.submit_time, l.end_time as listed_end
from compared('listed') l full join compared('later') t using (run_id, step)
where l.fields is distinct from t.fields and (l.selected or (run_id, step) in (
    select (run_id, coalesce(step, '')) from earlier where selected));

create table changed as
select run_id, step from pairs left join compared('earlier') e using (run_id, step) where e.fields is distinct from tables;

-- A file need not have every column, but then it has it for no record.
create table listed_fields as
select field from (unpivot (select unnest(fields) from compared('listed') where $is_file) on columns(*) into name field value value)
group by field;

insert into differences by name
with sides as (
    select run_id, step, 'listed' as side, unnest(listed) from pairs where listed is not null and tables is not null
    union all
    select run_id, step, 'tables', unnest(tables) from pairs where listed is not null and tables is not null
), cells as (
    select run_id, step, field, max(value) filter (side = 'listed') as listed, max(value) filter (side = 'tables') as tables
    from (unpivot sides on columns(* exclude (run_id, step, side)) into name field value value)
    where not $is_file or field in (from listed_fields)
    group by all
)
select 'records' as comparison, cluster, job_id, nullif(step, '') as step, account, field, c.listed, c.tables, case
        when (run_id, step) in (select (run_id, step) from changed) then 'the record changed while it was read'
        when $is_file and listed_end is null and (end_time is not null or field not in ('ReqTRES', 'AllocTRES')
            or p.listed.State = 'PENDING') and ('End' in (from listed_fields) or p.listed.State in ('PENDING', 'RUNNING', 'SUSPENDED'))
            then 'the job had not ended when the file was written'
        when field = 'JobID' and contains(c.listed, '...') and starts_with(c.tables, split_part(c.listed, '...', 1))
            then 'sacct cut a long range of array tasks'
        when field = 'User' and run_id in (select run_id from later where list_contains(table_notes, 'no-association'))
            then 'the job has no association, so each host names its uid'
        when field in ('JobName', 'SubmitLine', 'Constraints') and ascii_only(c.listed) = ascii_only(c.tables)
            then 'slurmdbd''s connection converts the text''s encoding'
        when field in ('Start', 'End', 'State', 'Elapsed', 'Suspended') and $is_file and (run_id, step) in (
            select (run_id, step) from later s where step is not null and s.end_time > $listed_at)
            then 'the step had not ended when the file was written'
    end as reason
from cells c join pairs p using (run_id, step) where c.listed is distinct from c.tables;

insert into differences by name
select 'records' as comparison, p.cluster, p.job_id, nullif(p.step, '') as step, p.account, 'record' as field,
    if(listed is null, 'absent', 'present') as listed, if(tables is null, 'absent', 'present') as tables, case
        when (p.run_id, p.step) in (select (run_id, step) from changed) then 'the record changed while it was read'
        when p.tables is null then null
        when j.run_id is null then 'sacct shows no step without its job'
        when $is_file and coalesce(if(p.step = '', null, p.start_time), p.submit_time) >= $listed_at
            then 'the record is newer than the file'
        when p.run_id not in (select run_id from listed) then case
            when j.eligible_time is null or j.eligible_time >= least(b.last, $listed_at)
                then 'sacct leaves out jobs that had not become eligible'
            when $is_hidden and p."user" not in (select "user" from listed where "user" is not null)
                then 'PrivateData hides other users'' jobs from sacct'
        end
        when $is_file and not exists (from listed where step is not null) then 'the file has no steps'
        when p.start_time >= b.last or p.end_time <= b.first then 'sacct leaves out steps outside its period'
        when $omits_only_steps and p.step = '0' then 'up to 21.08, sacct shows a job''s only step on the job''s line'
    end as reason
from pairs p left join (from later where step is null) j on j.run_id = p.run_id left join windows b on b.cluster = p.cluster
where p.listed is null or p.tables is null;
