-- A finding from outside the period counts too if its run distorts the period's usage, with the part of its stake that
-- lies in the period. The ledger has placed a wrong start or end in time; any other doubt is spread over the run.
insert into report_covered
with changes as (
    select change.*, coalesce(recorded.seconds / nullif(recorded.ran_s, 0), 1) as share_of_run,
        abs(corrected.seconds - recorded.seconds) / 3600 as hours_moved,
        recorded.alloc_tres as recorded_counts
    from report_changes change
    left join spans_of('replaced_jobs') recorded using (run_id) left join spans_of('changed_jobs') corrected using (run_id)
), reaching as (
    select finding.*, share_of_run,
        -- A higher count and an earlier end can cancel each other in the run's hours.
        greatest(hours_moved * total_of(recorded_counts, tres_name(tres)), abs(case tres_name(tres)
            when 'gres/gpu' then gpus when 'gres/mps' then mps when 'gres/shard' then shards
            when 'cpu' then cpus when 'billing' then billing
        end)) as corrected_hours,
        doubts_a_bound and corrected_hours is not null and (corrected_hours > 0 or not is_unknown) as is_placed
    from report_weighed finding join changes using (run_id)
    where not is_wanted
)
select * exclude (run_id, is_wanted, doubts_a_bound, share_of_run, corrected_hours, is_placed) replace (
    if(is_placed, if(corrected_hours < hours_at_stake, corrected_hours, hours_at_stake), hours_at_stake * share_of_run)
        as hours_at_stake)
from reaching;
