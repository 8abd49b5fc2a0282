-- Until the merge, a row is one observation. `seq` orders them: by listing, then by line; the store's come first.
-- `run` ties steps to their job. TRES strings and node lists are held once each, and referred to by number.
create table job_rows (
    seq bigint, run bigint, listing integer, was_read boolean, selected boolean, is_placeholder boolean default false,
    run_id varchar, cluster varchar, job_id varchar, job_id_raw bigint, db_index ubigint, job_name varchar,
    "user" varchar, account varchar, "partition" varchar, qos varchar, reservation varchar, "constraints" varchar,
    state varchar, submit_time timestamptz, eligible_time timestamptz, start_time timestamptz, end_time timestamptz,
    times_exact boolean, elapsed_s bigint, suspended_s bigint, time_limit_s bigint, nodes bigint, node_list varchar,
    cpus bigint, submit_line varchar, req_set integer, alloc_set integer, node_set integer, steps_listed boolean,
    steps_since timestamptz, table_notes varchar[], erased boolean default false, source varchar, observed_at timestamptz
);

create table step_rows (
    seq bigint, run bigint, listing integer, step varchar, step_name varchar, state varchar,
    start_time timestamptz, end_time timestamptz, times_exact boolean, elapsed_s bigint, suspended_s bigint,
    nodes bigint, node_list varchar, cpus bigint, tasks bigint, submit_line varchar, alloc_set integer, node_set integer,
    table_notes varchar[], source varchar, observed_at timestamptz
);

-- Steps that do not stand right under their job, with what they say about it.
create table loose_steps as
select s.* exclude (run), j.cluster, j.job_id, j.job_id_raw, j.db_index, j.account, j.run_id as stored_run_id
from step_rows s, job_rows j;

create table listings (
    listing integer, name varchar, source varchar, observed_at timestamptz,
    first_start timestamptz, last_end timestamptz, may_be_truncated boolean
);
create table listed_steps (
    listing integer, cluster varchar, first_start timestamptz, last_start timestamptz, first_end timestamptz
);
create table problems (
    listing integer, seq bigint, file varchar, line bigint, rejected boolean, reason varchar, job_id varchar, step varchar
);
-- The periods for which every stored run that overlaps them is loaded.
create table context_periods (period_start timestamptz, period_end timestamptz);

create macro run_id_of(cluster, job_id_raw, job_id, submit_time, seq) as concat_ws(
    ':', cluster, coalesce(job_id_raw::varchar, job_id), coalesce((epoch_us(submit_time) // 1000000)::varchar, 'row' || seq)
);
