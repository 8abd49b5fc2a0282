-- The clusters of the listings that have two runs of one job, and so were made with -D.
select distinct unnest(clusters) from listings
where listing in (
    select listing from job_rows where state is distinct from 'RESIZING'
    group by listing, cluster, job_id having min(submit_time) < max(submit_time))
