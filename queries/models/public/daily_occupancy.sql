/*
row = """
CPUs or one device of one cluster on one local day: `cluster`, `day`, `tres`, `from_time`, `until_time`, \
`capacity_hours`, `down_hours`, `planned_down_hours`, `allocated_hours`, `uncertain_hours` and `basis`."""
kind = "view"
*/
with allocation as materialized (
    from daily_allocation
), bases as (
    select *, bool_or(basis = 'events') over (partition by cluster, tres) as is_registered,
        bool_or(basis = 'events') over (partition by cluster, day) as has_events
    from daily_capacity
), capacity as (
    -- Slurm registers 0 of a GPU type whose name has capitals, so events can fail for one TRES alone. But one that they
    -- have on other days was not yet installed, or was gone, unless a run held it.
    select * exclude (is_registered, has_events) from bases b
    where basis = 'events' or not (is_registered and has_events) or exists (
        from allocation a where a.cluster is not distinct from b.cluster and a.day = b.day and a.tres = b.tres)
    qualify row_number() over (partition by cluster, day, tres order by basis <> 'events') = 1
), registered as (
    select distinct cluster, tres from capacity where basis = 'events'
), tracked as (
    -- A description alone is not enough: no run shows a GRES that AccountingStorageTRES lacks.
    select cluster, tres from registered
    union
    select cluster, tres from allocation where is_held
), known_capacity as (
    from capacity
    union all by name
    -- The days before a type was installed, or after it was removed.
    select spanned.cluster, day, r.tres, basis, 0 as capacity_hours, 0 as down_hours, 0 as planned_down_hours
    from capacity spanned join registered r on r.cluster is not distinct from spanned.cluster
    where spanned.tres = 'cpu' and basis = 'events' and not exists (
        from (select cluster, day, tres from capacity union all select cluster, day, tres from allocation) seen
        where seen.cluster is not distinct from r.cluster and seen.day = spanned.day and seen.tres = r.tres)
)
select d.cluster, d.day, t.tres, from_time, until_time, capacity_hours, down_hours, planned_down_hours,
    case
        when a.tres is not null then a.allocated_hours
        -- Runs without AllocTRES may have held any type.
        when total.tres is null or total.allocated_hours is not null then 0
    end as allocated_hours,
    coalesce(a.uncertain_hours, 0) as uncertain_hours, basis
from occupancy_days d
join tracked t on t.cluster is not distinct from d.cluster
left join known_capacity c on c.cluster is not distinct from d.cluster and c.day = d.day and c.tres = t.tres
left join allocation a on a.cluster is not distinct from d.cluster and a.day = d.day and a.tres = t.tres
left join allocation total
    on total.cluster is not distinct from d.cluster and total.day = d.day and total.tres = tres_name(t.tres)
