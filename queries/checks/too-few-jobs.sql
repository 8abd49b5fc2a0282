/*
summary = "A period has no jobs, or far fewer than usual."
severity = "warning"
needs = ["whole period"]
rechecked = """
exists (from audited_periods p where p.cluster is not distinct from finding.cluster and p.first < \
finding.occurred_at and p.last >= finding.occurred_at and p.first <= finding.occurred_at - shortest_day())"""
why = """
An audit of nothing passes every check. The controller may be holding its records, slurmdbd may be down, or the wrong \
database may be read. It is an error where at least 20 jobs were to be expected."""
exceptions = """
Far fewer is under a tenth of the usual, which is the lower quartile of the last 28 stored days, so that weekends are \
usual. A cluster that has never had a job in the store, beside one that has, is passed. So is a deleted \
one, and a retired one from that date."""
remedy = "Run `sdiag` and look at the DBD Agent queue. If the cluster was down for maintenance, waive the finding."
*/
with counted as (
    select p.*, (
        select count(*) from job_rows j
        where j.cluster is not distinct from p.cluster and j.was_read
            and (j.submit_time >= p.first or j.start_time >= p.first or j.end_time >= p.first)
    ) as jobs,
    (select count(*) from job_rows j where j.cluster is not distinct from p.cluster and j.selected) as jobs_read
    from audited_periods p
)
select cluster, strftime(last, '%Y-%m-%d') as rule, last as occurred_at, jobs as actual,
    coalesce('about ' || round(usual_jobs)::bigint, 'at least 1') as expected,
    if(usual_jobs is null, 'a cluster has jobs', 'the stored days before') as expected_from,
    if(usual_jobs >= busy_day_jobs(), 'error', 'warning') as severity,
    format('{} jobs were submitted, started or ended{} from {} to {} UTC', jobs, coalesce(' on ' || cluster, ''),
        strftime(first, '%Y-%m-%d %H:%M'), strftime(last, '%Y-%m-%d %H:%M')) as message
from counted
where jobs < usual_jobs * far_fewer_share() and usual_jobs >= busy_day_jobs()
    or jobs = 0 and (jobs_read = 0 or last - first >= shortest_day())
        and (usual_jobs is not null or jobs_read > 0 or not exists (from job_rows where selected))
