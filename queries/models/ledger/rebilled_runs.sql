/*
row = """
A run whose billing count is disputed, or whose other counts are corrected, with its TRES before and after. \
`counts_basis` is the weakest basis of those corrections."""
*/
with new_counts as (
    select run, map_from_entries(list({key: tres, value: corrected}) filter (corrected is not null)) as counts,
        arg_max(basis, basis_rank(basis)) as counts_basis, bool_or(recorded = 0) as gains_entries
    from count_verdicts where corrected is distinct from recorded group by run
), recorded as (
    select run, map_from_entries(list({key: tres, value: job})) as recorded_tres
    from flagged_counts where job is not null group by run
)
select run, run_id, cluster, "partition", coalesce(start_time, submit_time) as start_time,
    coalesce(end_time, observed_at) as held_until, recorded_tres, with_counts(recorded_tres, counts) as corrected_tres,
    counts_basis, gains_entries, disputed.run is not null as is_disputed
from flagged_runs left join new_counts using (run) left join recorded using (run)
left join (select run from disputed_counts where tres = 'billing') disputed using (run)
where counts_basis is not null or is_disputed
