create table differences (
    comparison varchar, cluster varchar, job_id varchar, step varchar, account varchar, field varchar, since timestamptz,
    listed varchar, tables varchar, seconds hugeint, reason varchar, jobs varchar[],
    explained boolean as (reason is not null)
);
