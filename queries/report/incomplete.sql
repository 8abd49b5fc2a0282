-- The jobs that a total leaves out. If none has AllocTRES, the totals that need it are null, which says enough.
select count(*) filter (cpus > 0 and elapsed_s is null and start_time is null) as without_times,
    if(count(alloc_tres_text) > 0, count(*) filter (alloc_tres_text is null and elapsed_s > 0), 0) as without_tres
from jobs
