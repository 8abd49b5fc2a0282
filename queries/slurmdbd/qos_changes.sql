-- Adding a QOS is action 1447, and changing one is 1451.
select timestamp, action = 1447 as is_added, cast(name as binary), cast(coalesce(info, '') as binary) from txn_table
where action in (1447, 1451)
order by timestamp, id
