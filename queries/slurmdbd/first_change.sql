-- PurgeTXNAfter takes this row first.
select timestamp from txn_table where id = 1
