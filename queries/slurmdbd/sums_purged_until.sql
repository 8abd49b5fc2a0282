-- The first hour with usage, if the cluster is older and its first job is gone. The earlier sums have been purged too, or
-- made 0 by a new rollup. A job without an End is never purged. FirstJobId can change the first id, and from 24.11 the
-- index is random.
select first_hour
from (select min(time_start) as first_hour from {usage_hour_table} where id_tres = 1 and alloc_secs > 0) oldest
where first_hour > {created_at} + {quiet_s}
    and not exists (
        select 1 from {job_table}
        where (id_job = 1 or job_db_inx = 1) and time_end > 0 and time_submit < first_hour + {quiet_s})
