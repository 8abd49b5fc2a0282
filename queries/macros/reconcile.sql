-- What the models of reconcile share. The rollups' times are epoch seconds.
create macro hour_s() as 3600;

-- Enough to start looking, and few enough for a line.
create macro most_jobs_named() as 10;

-- The seconds of a span that lie in an hour. A span without an end fills the rest of the hour.
create macro seconds_in_hour(since, until, hour) as greatest(least(until, hour + hour_s()) - greatest(since, hour), 0);

-- An end as a rollup at `rolled_at` saw it: null if it was still to come.
create macro end_seen_at(until, rolled_at) as if(until > rolled_at, null, until);

-- Energy is a total and not a rate, so it has no TRES-seconds.
create macro is_rolled_up_by_time(tres) as tres <> 'energy';

create macro compared_tres_text(counts) as
    array_to_string(list_sort([entry.key || '=' || entry.value for entry in map_entries(counts)]), ',');

create macro ascii_only(text) as regexp_replace(text, '[^\x00-\x7f]', '', 'g');
