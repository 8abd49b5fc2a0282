/*
row = """
A row of `usage`, whose `booking` is `recorded`. A corrected run has two more: `reversed` takes it back with \
negative `seconds`, and `corrected` books what it held. So the sum of all is the corrected total. `is_unknown` \
marks the `corrected` row of a run of which a count or the time is left as recorded for want of evidence."""
kind = "view"
*/
select *, 'recorded' as booking, false as is_unknown from usage
union all by name
select * exclude (first_s, last_s, ran_s, is_in_period) replace (-seconds as seconds), 'reversed' as booking,
    false as is_unknown
from spans_of('replaced_jobs') where seconds > 0
union all by name
select * exclude (first_s, last_s, ran_s, is_in_period, unknown_tres, is_time_unknown, basis, reason),
    'corrected' as booking, basis = 'unknown' as is_unknown
from spans_of('changed_jobs') where seconds > 0 or is_unknown and is_in_period
