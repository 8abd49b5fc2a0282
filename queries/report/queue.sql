-- The faults that may get a place on the page, in order: some of every cause, then the new, the grave and the large.
create or replace table report_queue as
with turns as (
    select cause, holder, standing, status, is_open, rank, effect,
        row_number() over (partition by cause, standing
            order by status <> 'new', effect desc, stake desc, occurred_at desc, holder) as turn
    from report_faults
), first_in_line as (
    select cause, holder, standing, turn, is_open and turn <= $examples as is_example,
        (not is_example, not is_open, status <> 'new', rank, -effect, turn, cause, standing) as claim
    from turns order by claim limit $most
)
select * exclude (claim), row_number() over (order by claim) as in_line from first_in_line;
