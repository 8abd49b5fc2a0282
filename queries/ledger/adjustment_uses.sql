-- What each [[adjust]] does to the runs that it has `selected` from `every_job`.
with of_ids as (
    select adjustment, job_number(job_id) as number,
        count(distinct run_id) > count(distinct (cluster, job_id)) as has_several_runs,
        count(distinct cluster) filter (state is distinct from 'REVOKED') > 1 or count(distinct "user") > 1
            or max(earlier_jobs) > min(earlier_jobs) or count(distinct job_id = number) > 1 as has_namesakes,
        count(distinct job_id) filter (contains(job_id, '+')) > 1 as has_several_components
    from with_earlier_jobs('selected') group by adjustment, number
), jobs_reached as (
    select adjustment, bool_or(has_several_runs) as has_several_runs, bool_or(has_namesakes) as has_namesakes,
        coalesce(list(number) filter (has_several_components), []) as heterogeneous_jobs
    from of_ids group by adjustment
), with_precedence as (
    -- The first adjustment that sets a run's hours, or one of its counts, decides it.
    select adjustment, run_id, lower(tres) as tres, count, lower(alloc_tres_text) as held,
        if(seconds is null, null, min(adjustment) filter (seconds is not null) over (partition by run_id)) as hours_set_by,
        if(tres is null, null, min(adjustment) over (partition by run_id, lower(tres))) as count_set_by
    from selected
), values_set as (
    -- Only if an earlier one takes all of its runs.
    select adjustment,
        if(max(hours_set_by) < adjustment, min(hours_set_by), null) as hours_set_by,
        if(max(count_set_by) < adjustment, min(count_set_by), null) as count_set_by
    from with_precedence group by adjustment
), gres_counts as (
    select distinct adjustment, run_id, tres, count, held from with_precedence
    where count_set_by = adjustment and starts_with(tres, 'gres/')
), with_totals as (
    select *, max(count) filter (tres_type(tres) is null) over of_gres as total,
        sum(count) filter (tres_type(tres) is not null) over of_gres as typed, count(*) over of_gres = 1 as is_alone
    from gres_counts window of_gres as (partition by run_id, tres_name(tres))
), unheld as (
    -- A type is surely meant if the total or another type is adjusted with it, and so is gres/gpu itself.
    select adjustment, tres, unnest(split(held, ',')) as entry from with_totals
    where if(tres_type(tres) is null, not is_device(tres), is_alone)
        and not regexp_matches(held, '(^|,)' || regexp_escape(tres) || '[=:]')
), misspelt as (
    -- A GRES that is not tracked is in no record. So it takes another in its place to suggest a misspelling.
    select adjustment, min(entry) as held_instead from unheld
    where if(tres_type(tres) is null, damerau_levenshtein(split_part(entry, '=', 1), tres) = 1,
            starts_with(entry, tres_name(tres) || ':'))
        and not exists (from every_job where contains(lower(alloc_tres_text), tres || '='))
    group by adjustment
)
select *, adjustment in (select adjustment from with_totals where tres_type(tres) is not null and typed > total)
    as exceeds_total
from jobs_reached join values_set using (adjustment) left join misspelt using (adjustment)
