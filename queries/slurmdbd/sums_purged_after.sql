-- The hour at which usage begins again after a loaded archive, if most job ids between two Ends are gone too.
select first_hour
from (
    select min(time_start) as first_hour from {usage_hour_table}
    where id_tres = 1 and alloc_secs > 0 and time_start > {last_end} + {quiet_s}
) following,
    (select max(id_job) as id from {job_table} where time_end = {last_end}) last_job,
    (select min(id_job) as id from {job_table} where time_end = {next_end}) next_job
where first_hour > {last_end} + {quiet_s} + 3600
    and next_job.id > last_job.id + 2 * (
        select count(*) from {job_table} where id_job between last_job.id and next_job.id)
