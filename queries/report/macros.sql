-- Hours of different TRES do not compare, so they sort by kind first.
create or replace macro tres_priority(tres) as
    case when tres_name(tres) = 'gres/gpu' then 5 when starts_with(tres, 'gres/') then 4
        when tres = 'billing' then 3 when tres = 'cpu' then 2 else 1 end;

create or replace macro severity_of(rank) as ['error', 'warning', 'info'][rank];

create or replace macro standing_of(status) as if(status in ('new', 'known'), 'open', status);

create or replace macro total(counts) as sum(counts)::bigint;

create or replace macro total_where(counts, is_counted) as coalesce(sum(counts) filter (is_counted), 0)::bigint;

-- Of rows that hold either recorded hours, or the difference that one run's correction makes.
create or replace macro usage_figures(hours, corrected_run) as {
    recorded: sum(hours) filter (corrected_run is null),
    corrected: round(sum(hours), 9),
    undercharged: coalesce(sum(hours) filter (corrected_run is not null and hours > 1e-9), 0),
    overcharged: coalesce(sum(hours) filter (corrected_run is not null and hours < -1e-9), 0)
};

-- The effect on the charge, whatever the site charges for: the largest share of a total that the hours make up.
create or replace macro effect_of(gpus, cpus, billing, totals) as coalesce(greatest(
    abs(gpus) / nullif(totals.gpus, 0), abs(cpus) / nullif(totals.cpus, 0), abs(billing) / nullif(totals.billing, 0)
), 0);
