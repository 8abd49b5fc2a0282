-- The first hour that is summed up, if job 1 is gone from before it: then the cluster is older than its sums.
select first_hour from (select min(time_start) as first_hour from {usage_hour_table}) oldest
where first_hour > {created_at} + {quiet_s}
    and not exists (select 1 from {job_table} where id_job = 1 and time_submit < first_hour + {quiet_s})
