-- Finds the run of each step that does not stand right under its job.

-- Steps under a rejected job row do not belong to an earlier run of that id.
create table steps_of_rejected_jobs as
select distinct s.seq
from problems p
join job_rows j on j.listing = p.listing and j.job_id = p.job_id and j.seq < p.seq
join step_rows s on s.run = j.run and s.seq > p.seq
where p.rejected and p.step is null;

insert into loose_steps by name
select s.* exclude (run), j.cluster, j.job_id, j.job_id_raw, j.account
from step_rows s join job_rows j using (run) where s.seq in (from steps_of_rejected_jobs);

delete from step_rows where seq in (from steps_of_rejected_jobs);

-- By DBIndex; else the run of that id in which the step began; else the nearest above, or the nearest below.
create table links as
with candidates as (
    select s.seq, j.run, j.seq as job_seq, s.db_index = j.db_index as same_index, s.listing = j.listing as same_listing,
        s.start_time between j.start_time and coalesce(j.end_time, 'infinity') as began_in_run,
        s.start_time >= j.submit_time as began_after_submission
    from loose_steps s
    join job_rows j on s.job_id = j.job_id and s.cluster is not distinct from j.cluster
    where coalesce(s.db_index = j.db_index, true) and s.seq not in (from steps_of_rejected_jobs)
    union all by name
    select s.seq, j.run, j.seq as job_seq, true as same_index
    from loose_steps s join job_rows j on s.db_index = j.db_index and s.cluster is not distinct from j.cluster
    where s.job_id is null
)
select seq, run from candidates
where same_index or began_in_run or same_listing
qualify row_number() over (
    partition by seq
    order by same_index desc nulls last, began_in_run is true desc, began_after_submission is true desc,
        job_seq < seq desc, abs(seq - job_seq)
) = 1;

update job_rows set was_read = true, selected = null
where run in (select run from links join loose_steps using (seq) where listing >= 0) and not was_read;

-- Orphans get a placeholder for a job, which no view shows, so that every step has a run.
create table orphans as
select *, min(seq) over (partition by run_id, listing) as run
from (
    select *, coalesce(stored_run_id, concat_ws(':', cluster, job_id, db_index, 'orphan')) as run_id
    from loose_steps anti join links using (seq)
);

insert into job_rows by name
select run as seq, run, listing, listing >= 0 as was_read, if(listing < 0, false, null) as selected,
    true as is_placeholder, run_id,
    any_value(columns('^(cluster|job_id|job_id_raw|db_index|account|source|observed_at)$')),
    min(start_time) as start_time, max(end_time) as end_time, false as times_exact
from orphans group by run, listing, run_id;

insert into step_rows by name
select * exclude (cluster, job_id, job_id_raw, db_index, account, stored_run_id, run_id)
from (from loose_steps join links using (seq) union all by name from orphans);

insert into adopted_orphans
select distinct stored_run_id as run_id from loose_steps semi join links using (seq) where stored_run_id is not null;
