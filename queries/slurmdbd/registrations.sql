-- Each start of a controller is logged as a change of its cluster, which is action 1430.
select timestamp, cast(name as binary), info from txn_table
where action = 1430 and info like '%rpc_version=%'
order by timestamp, id
