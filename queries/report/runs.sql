-- One pass over the runs, for every chart and table of usage. A correction is two more rows, as in `bookings`.
-- Runs that are alike and lie within one bar of the charts are added up. The others keep their `first` and `last`.
create or replace table report_runs as
with placed as (
    select *, coalesce(seconds, 0) / 3600 as hours, epoch(from_time) as from_s, epoch(until_time) as until_s,
        has_place_in_time(submit_time, start_time, end_time, elapsed_s) and seconds <> 0 as is_dated,
        bar_of(from_s) as first_bar, bar_of(until_s) as last_bar
    from bookings
)
select account, "partition",
    -- From the first GRES to the last. With its memory, nearly every GPU job would differ.
    if(gpus > 0 or mps > 0 or shards > 0, regexp_extract(alloc_tres_text, '(?i)gres/(?:.*gres/)?[^,]*'), null) as gres_text,
    if(booking = 'recorded', null, run_id) as corrected_run, if(is_dated, first_bar, null) as first_bar,
    if(first_bar < last_bar, from_s, null) as first, if(first_bar < last_bar, until_s, null) as last,
    bool_or(is_unknown) as is_unknown, sum(hours) as hours,
    sum(columns('^(gpus|mps|shards|cpus|billing)$') * hours) as "\1"
from placed group by all;
