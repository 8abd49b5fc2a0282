-- The faults that may get a place on the page, in order: some of every cause, then the new, the grave and the large.
create or replace table report_queue as
with faults as not materialized (
    select *, (status <> 'new', -effect, -stake.priority, -stake.hours, -epoch_us(occurred_at), holder) as urgency
    from report_weighed_faults
), most_urgent as (
    -- Picking these spares sorting them all.
    select unnest(arg_min(fault_id, urgency, $most)) as fault_id from faults group by cause, standing, rank
), turns as (
    select *, row_number() over (partition by cause, standing order by urgency) as turn
    from faults semi join most_urgent using (fault_id)
), first_in_line as (
    select * exclude (urgency), is_open and turn <= $examples as is_example,
        (not is_example, not is_open, status <> 'new', rank, -effect, turn, cause, standing) as claim
    from turns order by claim limit $most
)
select * exclude (claim), row_number() over (order by claim) as in_line from first_in_line;
