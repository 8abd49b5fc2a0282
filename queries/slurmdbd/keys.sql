-- One page of keys in the order of a time index: how many, the last time, and the keys.
select count(*), max(moment), group_concat(job_db_inx)
from (
    select job_db_inx, {time} as moment from {table} {index}
    where {time} >= {first} and {time} < {last} and {condition}
    order by {time} limit {limit}
) page
