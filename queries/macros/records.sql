-- What any query may use.
create macro has_finished(state, end_time) as
    coalesce(state not in ('PENDING', 'RUNNING', 'SUSPENDED'), end_time is not null);

-- How far a run had come when it was read, in epoch seconds.
create macro reached_s(start_time, elapsed_s, suspended_s) as epoch(start_time) + elapsed_s + coalesce(suspended_s, 0);

-- 12 for each of 12, 12_4, 12_[1-3] and 12+1.
create macro job_number(job_id) as split_part(split_part(job_id, '_', 1), '+', 1);
create macro numeric_job_id(job_id) as try_cast(job_number(job_id) as bigint);
-- 1 for 12+1, and 0 for a job that is not heterogeneous.
create macro component_of(job_id) as
    coalesce(if(contains(job_id, '+'), try_cast(split_part(job_id, '+', 2) as integer), null), 0);

create macro seconds_between(first, last) as (epoch_us(last) - epoch_us(first)) // 1000000;

-- What Elapsed shows of a suspension, for want of the column. Null for none.
create macro implied_suspension_s(start_time, end_time, elapsed_s) as
    nullif(greatest(0, seconds_between(start_time, end_time) - elapsed_s), 0);

-- Local times that are read in the wrong zone are off by at most this.
create macro widest_zone_gap_s() as 26 * 3600;

-- No job is suspended for ten years.
create macro is_timestamp(duration_s) as coalesce(duration_s > 10 * 365 * 86400, false);

-- Whether `spans_of` can tell when a run used its time. One that it cannot counts whole in any period.
create macro has_place_in_time(submit_time, start_time, end_time, elapsed_s) as
    start_time is not null or coalesce(end_time, submit_time) is not null and coalesce(elapsed_s, 0) > 0;

-- The store's partition.
create macro day_of(submit_time) as coalesce(strftime(make_timestamp(epoch_us(submit_time)), '%Y-%m-%d'), 'unknown');
-- One for each partition, and far cheaper than its name.
create macro day_number(submit_time) as
    coalesce(make_timestamp(epoch_us(submit_time))::date - date '1970-01-01', -2147483648);

-- When a local day begins, in seconds. Of a midnight that the clock repeats, DuckDB by itself would take the second.
create macro midnight_s(day) as least(epoch(day::timestamptz), epoch((day - interval 1 second)::timestamptz) + 1);

-- 1 for an error, 3 for info.
create macro severity_rank(severity) as list_position(['error', 'warning', 'info'], severity);

-- Digits sort before the colon, and letters after it.
create macro is_numbered(step) as step < ':';

create macro record_name(step) as
    case when step is null then 'the job' when is_numbered(step) then 'step ' || step
        else 'the ' || step || ' step' end;

create macro tres_name(tres) as case when starts_with(tres, 'gres/') then split_part(tres, ':', 1) else tres end;

create macro tres_type(tres) as
    case when starts_with(tres, 'gres/') and contains(tres, ':') then substr(tres, strpos(tres, ':') + 1) end;

-- Measures of use, which say nothing about what a job was given.
create macro is_usage(name) as
    name in ('energy', 'vmem', 'pages', 'gres/gpumem', 'gres/gpuutil')
    or starts_with(name, 'fs/') or starts_with(name, 'ic/');

-- GRES that always have device files. Others may be count-only or no_consume, and Slurm leaves those out in places.
create macro is_device(name) as name in ('gres/gpu', 'gres/mps', 'gres/shard');

-- gres/gpu:a100 for GPU:A100, as people type it.
create macro full_tres_name(typed) as if(is_device(tres_name('gres/' || lower(typed))), 'gres/', '') || lower(typed);

-- The sum of the entries of a TRES map whose names match a glob, whatever their case.
create macro sum_of(counts, pattern) as list_sum(list_transform(
    map_entries(counts), lambda entry: if(lower(entry.key) glob lower(pattern), entry.value, 0)))::bigint;

-- Slurm compares the names of TRES without regard to case, and the records keep the site's spelling.
create macro is_among(tres, names) as list_contains(list_transform(names, lambda name: lower(name)), lower(tres));

-- A TRES's own entry, or without one the sum of its typed entries.
create macro total_of(counts, name) as coalesce(
    counts[name], nullif(sum_of(counts, name), 0), sum_of(counts, name || ':*'));

-- All of a job's GPUs if the glob is empty, else those whose type matches it.
create macro gpus_of_type(counts, gpus, wanted) as if(wanted = '', gpus, sum_of(counts, 'gres/gpu:' || wanted));

-- The GRES of one name in a map, by type; a null type is what no typed entry accounts for.
create macro by_type(counts, name) as list_filter(
    list_transform(map_entries(counts), lambda part: {
        type: tres_type(part.key),
        count: if(part.key = name, part.value - sum_of(counts, name || ':*'), part.value),
        name: tres_name(part.key)}),
    lambda part: part.name = name and part.count <> 0);

-- A TRES map with some of its counts replaced. A count that is replaced by 0 loses its entry.
create macro with_counts(counts, changes) as map_from_entries(list_sort(list_filter(
    map_entries(map_concat(coalesce(counts, map {}), coalesce(changes, map {}))),
    lambda entry: entry.value <> 0 or changes[entry.key] is null)));

create macro tres_text(counts) as array_to_string(list_transform(
    map_entries(counts), lambda entry: entry.key || '=' || entry.value || if(entry.key = 'mem', 'M', '')), ',');

-- A figure is only as sure as the least sure of its parts.
create macro basis_rank(basis) as list_position(['recorded', 'proven', 'manual', 'estimated', 'unknown'], basis);
create macro weaker_basis(one, other) as
    if(basis_rank(other) > coalesce(basis_rank(one), 0), other, coalesce(one, 'recorded'));

-- Totals over `bookings` of a count for each second.
create macro recorded_hours(count, seconds, booking) as
    if(bool_or(booking = 'recorded'), sum(count * seconds) filter (booking = 'recorded') / 3600, 0);
create macro corrected_hours(count, seconds) as sum(count * seconds) / 3600;
create macro hours_difference(count, seconds, booking) as
    coalesce(sum(count * seconds) filter (booking <> 'recorded'), 0) / 3600;

-- "a, b and c".
create macro in_words(names) as
    if(len(names) > 1, array_to_string(names[:-2], ', ') || ' and ' || names[-1], names[1]);

-- A weight such as 2 or 0.25, unlike 0.1, is multiplied and added without error.
create macro is_exact_double(weight) as coalesce(weight * 1048576 = floor(weight * 1048576), true);
