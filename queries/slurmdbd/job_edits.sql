-- `sacctmgr modify job` is action 1476. The name is the job's key, and the info is the SQL that was run.
select lower(cluster), cast(substring_index(name, '=', -1) as unsigned), cast(actor as binary), timestamp,
    coalesce(info like '%tres_alloc=case when tres_alloc regexp%', false) as sets_tres
from txn_table
where action = 1476 and name regexp '^job_db_inx=[0-9]+$'
having sets_tres or timestamp >= {first}
order by timestamp, id
