/*
summary = "MPS share-hours and shard-hours by account. They are not GPU-hours, and are not added to them."
*/
select account, count(*) as runs, sum(mps * seconds) / 3600 as mps_hours, sum(shards * seconds) / 3600 as shard_hours
from usage where mps > 0 or shards > 0
group by all order by mps_hours desc, shard_hours desc, 1
