-- A run that the ledger corrects or does not know, with the hours that it gains within the period.
create or replace table report_changes as
with differences as (
    select corrected_run as run_id, bool_or(is_unknown) as is_unknown,
        coalesce(round(sum(columns('^(gpus|mps|shards|cpus|billing)$')), 9), 0) as "\1"
    from report_allocations where corrected_run is not null group by corrected_run
)
select differences.*, effect_of(gpus, cpus, billing, totals) as effect,
    -- Its GPUs can be proven while its billing is unknown.
    not is_unknown or (gpus, mps, shards, cpus, billing) <> (0, 0, 0, 0, 0) as is_corrected
from differences, report_totals;
