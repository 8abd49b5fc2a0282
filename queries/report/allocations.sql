-- The hours of runs that are alike. `gres` is the part of AllocTRES that names GPUs, which has few distinct values.
create or replace table report_allocations as
with alike as (
    select account, "partition", gres_text, corrected_run, bool_or(is_unknown) as is_unknown,
        sum(columns('^(hours|gpus|mps|shards|cpus|billing)$')) as "\1"
    from report_runs group by all
)
select * exclude (gres_text),
    array_to_string(regexp_extract_all(gres_text, '(?i)gres/(?:gpu|mps|shard)[:=][^,]*'), ',') as gres
from alike;
