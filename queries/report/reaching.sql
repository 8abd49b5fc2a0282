-- A finding from outside the period counts too if its run distorts the period's usage, with the part of its stake that
-- lies in the period: what the ledger corrects there, or else the share of the run's time.
insert into report_covered
with reaching as (
    select finding.*, coalesce(seconds / nullif(ran_s, 0), 1) as share_of_run,
        abs(case tres_name(tres)
            when 'gres/gpu' then gpus when 'gres/mps' then mps when 'gres/shard' then shards
            when 'cpu' then cpus when 'billing' then billing
        end) as corrected_hours
    from report_weighed finding join report_changes using (run_id)
    left join (select run_id, seconds, ran_s from spans_of('replaced_jobs')) using (run_id)
    where not is_wanted
)
select * exclude (share_of_run, corrected_hours) replace (
    case
        when corrected_hours > hours_at_stake then hours_at_stake
        when corrected_hours > 0 and hours_at_stake is not null then corrected_hours
        else hours_at_stake * share_of_run
    end as hours_at_stake)
from reaching;
