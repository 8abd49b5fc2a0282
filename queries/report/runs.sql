-- One pass over the runs, for every chart and table of usage. A correction is two more rows, as in `bookings`.
create or replace table report_runs as
select account, "partition", cpus, gpus, mps, shards, billing, coalesce(seconds, 0) / 3600 as hours,
    epoch(from_time) as first, epoch(until_time) as last,
    has_place_in_time(submit_time, start_time, end_time, elapsed_s) and seconds <> 0 as is_dated,
    if(gpus > 0 or mps > 0 or shards > 0, alloc_tres_text, null) as gres_text,
    if(booking = 'recorded', null, run_id) as corrected_run, is_unknown
from bookings;
