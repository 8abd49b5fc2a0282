-- One pass over the runs, for every chart and table of usage.
create or replace table report_runs as
select account, "partition", cpus, gpus, mps, shards, seconds / 3600 as hours,
    epoch(from_time) as first, epoch(until_time) as last, start_time is not null as is_dated,
    if(gpus > 0 or mps > 0 or shards > 0, alloc_tres_text, null) as gres_text
from usage;
