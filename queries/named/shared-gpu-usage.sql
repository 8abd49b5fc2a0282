/*
summary = "MPS share-hours and shard-hours by account. They are not GPU-hours, and are not added to them."
*/
select account, count(*) filter (booking = 'recorded') as runs,
    recorded_hours(mps, seconds, booking) as mps_hours,
    recorded_hours(shards, seconds, booking) as shard_hours,
    corrected_hours(mps, seconds) as corrected_mps_hours,
    hours_difference(mps, seconds, booking) as mps_hours_difference,
    corrected_hours(shards, seconds) as corrected_shard_hours,
    hours_difference(shards, seconds, booking) as shard_hours_difference,
    count(*) filter (is_unknown) as unknown_runs
from bookings where mps > 0 or shards > 0
group by 1 order by mps_hours desc, shard_hours desc, 1
