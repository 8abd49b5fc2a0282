-- The faults that may get a place on the page, in order: some of every cause, then the new, the grave and the large.
create or replace table report_queue as
with faults as (
    select cause, standing, rank,
        {holder: holder, status: status, is_open: is_open, effect: effect, submit_time: submit_time} as fault,
        (status <> 'new', -effect, -stake.priority, -stake.hours, -epoch_us(occurred_at), holder) as urgency
    from report_faults
), most_urgent as (
    -- Picking these spares sorting them all.
    select cause, standing, rank, unnest(arg_min({fault: fault, urgency: urgency}, urgency, $most)) as picked
    from faults group by cause, standing, rank
), turns as (
    select cause, standing, rank, unnest(picked.fault),
        row_number() over (partition by cause, standing order by picked.urgency) as turn
    from most_urgent
), first_in_line as (
    select cause, holder, standing, submit_time, turn, is_open and turn <= $examples as is_example,
        (not is_example, not is_open, status <> 'new', rank, -effect, turn, cause, standing) as claim
    from turns order by claim limit $most
)
select * exclude (claim), row_number() over (order by claim) as in_line from first_in_line;
