-- What several checks need to know of the records themselves.
-- A live source can be ahead of the controller's queue to slurmdbd: 22.05 sends starts every five seconds.
create macro has_settled(source, observed_at, moment) as
    source = 'file' or coalesce(epoch_us(moment) < epoch_us(observed_at) - 10000000, true);

-- DuckDB makes `<>` across a join a condition of that join, which then cannot use its fastest table.
create macro sets_differ(one, other) as xor(one, other) <> 0;

create view job_steps as
select s.*, j.run_id, j.state as job_state, j.submit_time as job_submit_time, j.start_time as job_start_time,
    j.end_time as job_end_time, j.times_exact and s.times_exact as all_times_exact, j.suspended_s as job_suspended_s,
    j.node_list as job_node_list, j.node_set as job_node_set, j.alloc_set as job_alloc_set, j.req_set as job_req_set,
    j.submit_line as job_submit_line,
    -- 26.05 leaves the steps that start after a resize on the record that the resize closed.
    coalesce(j.state = 'RESIZING' and s.start_time >= j.end_time, false) as is_after_resize
from step_rows s join job_rows j using (run) where not is_placeholder;

create table step_kinds as
select run, bool_or(step = 'batch') as has_batch, bool_or(step in ('batch', 'extern', 'interactive')) as has_opening_step,
    count(*) filter (is_numbered(step)) as numbered_steps
from step_rows group by run;

-- Records that a resize opened. They have no batch step, and before 23.11.5 they keep the request from before it.
create table resized_runs as
select later.run
from job_rows later join job_rows earlier
    on later.job_id = earlier.job_id and later.cluster is not distinct from earlier.cluster and later.run <> earlier.run
where (earlier.state = 'RESIZING' or earlier.state is null)
    and coalesce(later.submit_time = earlier.end_time, later.submit_time > earlier.submit_time, later.seq > earlier.seq)
union
-- A file's window may have left out the record before.
select run from job_rows
where source = 'file' and start_time <= submit_time and run not in (select run from step_kinds where has_opening_step)
    and (start_time < submit_time or submit_time < coalesce((select min(end_time) from job_rows where was_read), 'infinity'));

create table step_pairs as
select job_alloc_set as left_set, alloc_set as right_set, bool_or(step = 'extern') as has_extern from job_steps
where sets_differ(job_alloc_set, alloc_set) group by all;

-- Only the extern step is billed.
create table raw_step_differences as
select d.* from set_differences('step_pairs') d join step_pairs using (left_set, right_set)
where tres <> 'billing' or right_count is not null or has_extern;

create table step_set_differences as
with compared as materialized (
    select d.*, job.nodes as job_nodes, job.text as job_text
    from raw_step_differences d join tres_sets job on job.set_id = left_set
    where job.text <> '' and right_set not in (select set_id from tres_sets where text = '')
)
select * exclude (job_text) from compared
-- 20.11 gives a job only the types that it asked for, and its steps those that they got.
where not (type is not null and left_count is null and not contains(job_text, name || ':') and contains(job_text, name || '='))
-- A typed entry that differs just as its total does is the same fault.
qualify type is null or not bool_or(type is null) over (partition by left_set, right_set, name, left_count, right_count);

-- One row for each TRES in which a step differs from its job. A count is null where the record lacks the entry.
create view step_differences as
select s.*, tres, name, type, job_nodes, left_count as job_count, right_count as step_count
from job_steps s join step_set_differences on left_set = job_alloc_set and right_set = alloc_set;

create table request_pairs as
select distinct req_set as left_set, alloc_set as right_set
from job_rows join tres_sets req on req.set_id = req_set join tres_sets alloc on alloc.set_id = alloc_set
where req_set <> alloc_set and req.text <> '' and alloc.text <> '' and (contains(req.text, '/') or contains(alloc.text, '/'));

create table request_set_differences as
select d.*, req.nodes as requested_nodes, alloc.nodes as allocated_nodes,
    coalesce(alloc.cpus < req.cpus or alloc.nodes < req.nodes, false) as has_shrunk
from set_differences('request_pairs') d join tres_sets req on req.set_id = left_set join tres_sets alloc on alloc.set_id = right_set
where contains(name, '/');

-- The same for a job's GRES and licences, requested against allocated.
create view request_differences as
select j.*, tres, name, type, left_count as requested, right_count as allocated, requested_nodes, allocated_nodes,
    has_shrunk or run in (from resized_runs) as was_resized
from job_rows j join request_set_differences on left_set = req_set and right_set = alloc_set;

-- A TRES string with the record and the field in which it stands.
create view tres_fields as
select run_id, null::varchar as step, 'ReqTRES' as field, req_set as set_id from job_rows
union all
select run_id, null, 'AllocTRES', alloc_set from job_rows
union all
select run_id, step, 'AllocTRES', s.alloc_set from step_rows s join job_rows using (run);

-- Causes that several checks see, and that are shown once.
create macro overwritten_by_resize() as 'A resize overwrote the allocation from before it';
create macro booked_too_low(name) as 'A job on several nodes is booked with too little ' || name;
