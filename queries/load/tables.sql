-- Until the merge, a row is one observation. `seq` orders them: by listing, then by line; the store's come first.
-- `run` ties steps to their job. TRES strings and node lists are held once each, and referred to by number.
-- `declared_jobs` and `declared_steps` are empty, and have the schema's columns.
create table job_rows as
select 0::bigint as seq, 0::bigint as run, 0 as listing, true as was_read, true as selected, false as is_placeholder,
    0 as req_set, 0 as alloc_set, 0 as node_set, *
from declared_jobs;

alter table job_rows alter is_placeholder set default false;
alter table job_rows alter erased set default false;

create table step_rows as
select 0::bigint as seq, 0::bigint as run, 0 as listing, 0 as alloc_set, 0 as node_set, * from declared_steps;

-- Steps that do not stand right under their job, with what they say about it.
create table loose_steps as
from (select * exclude (run) from step_rows),
    (select columns($step_identity::varchar[]), run_id as stored_run_id from job_rows);

drop table declared_jobs;
drop table declared_steps;

create table listings (
    listing integer, name varchar, source varchar, observed_at timestamptz,
    first_start timestamptz, last_end timestamptz, may_be_truncated boolean,
    clusters varchar[], earliest timestamptz, first_end timestamptz, latest timestamptz
);
create table stored_edges (observed_at timestamptz, shared_start timestamptz, shared_end timestamptz);
-- The first Start and the last End of an export that shares its file with others, if sacct -T may have cut it there.
create table export_edges (first_seq bigint, next_seq bigint, export_start timestamptz, export_end timestamptz);
create table listed_steps (
    listing integer, cluster varchar, first_start timestamptz, last_start timestamptz, first_end timestamptz
);
create table problems (
    listing integer, seq bigint, file varchar, line bigint, rejected boolean, reason varchar,
    job_id varchar, step varchar, digest varchar
);
-- The stored placeholders of orphan steps whose job has now been read.
create table adopted_orphans (run_id varchar);
-- The stored runs that had not ended, and that a live source no longer has.
create table gone_runs (run_id varchar, number varchar, day varchar);
-- The command lines of an erased user's records. They are parsed, and neither stored nor shown.
create table erased_lines (run bigint, step varchar, submit_line varchar, job_name varchar);
-- The times whose jobs a live source seems to have purged.
create table purged_periods (cluster varchar, since timestamptz, until timestamptz);
-- The periods for which every stored run that overlaps them is loaded.
create table context_periods (period_start timestamptz, period_end timestamptz);

create macro run_id_of(cluster, job_id_raw, job_id, submit_time, seq) as concat_ws(
    ':', cluster, coalesce(job_id_raw::varchar, job_id),
    coalesce((epoch_us(submit_time) // 1000000)::varchar, 'row' || seq)
);

-- Two instants look alike if they are equal, or an hour apart in the hours that autumn repeats.
create macro look_alike(one, other, zone) as timezone(zone, one) = timezone(zone, other);
