-- Hours by the GRES part of AllocTRES, which has few distinct values.
with allocations as (select gres_text, sum(hours) as hours from report_runs where gres_text is not null group by gres_text)
select array_to_string(regexp_extract_all(gres_text, '(?i)gres/(?:gpu|mps|shard)[:=][^,]*'), ',') as gres, sum(hours) as hours
from allocations group by gres
