-- A finding from outside the period counts too if its run distorts the period's usage, but for no more than that.
insert into report_covered
with reaching as (
    select finding.*, abs(case tres_name(tres)
        when 'gres/gpu' then gpus when 'gres/mps' then mps when 'gres/shard' then shards
        when 'cpu' then cpus when 'billing' then billing else 0
    end) as hours_in_period
    from report_weighed finding join report_changes using (run_id) where not is_wanted
)
select * exclude (hours_in_period)
    replace (if(hours_at_stake > hours_in_period, hours_in_period, hours_at_stake) as hours_at_stake)
from reaching;
