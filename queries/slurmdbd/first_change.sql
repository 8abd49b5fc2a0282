-- A log that has been neither purged nor emptied begins with the adding of a cluster, which is action 1405.
select timestamp from txn_table where id = 1 and action = 1405
