-- What a check may return. Its other columns are ignored.
create table found (
    check_id varchar, run_id varchar, step varchar, rule varchar, node varchar, tres varchar, expected varchar,
    expected_from varchar, actual varchar, message varchar, cause varchar, severity varchar, occurred_at timestamptz,
    hours_at_stake double, cluster varchar, job_id varchar,
    doubts varchar, witness varchar, witness_count bigint, witness_time timestamptz
);

-- Hours that a site's check has divided by 0 are unknown, and must not spoil a total.
create macro summable(hours) as if(abs(hours) < 1e100, hours, null);
