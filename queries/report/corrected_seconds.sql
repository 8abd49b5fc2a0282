with differences as (
    select coalesce(cluster, '') as cluster, tres,
        corrected_count * corrected_s - recorded_count * recorded_s as difference
    from changed_entries
)
select cluster, tres, if(difference > 0, 'up', 'down') as direction, round(sum(abs(difference)), 3) as seconds
from differences where difference <> 0 group by all
