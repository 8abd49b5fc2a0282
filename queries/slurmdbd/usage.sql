-- One of Slurm's rollups, by account. Deleted associations keep their usage.
select u.time_start, cast(a.acct as binary), u.id_tres, cast(sum(u.alloc_secs) as unsigned)
from {table} u left join {assoc_table} a on a.id_assoc = u.id
where u.time_start >= {first} and u.time_start < {last}
group by u.time_start, a.acct, u.id_tres
