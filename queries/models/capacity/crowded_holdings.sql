/*
row = """
A row of `node_holdings` for a device that may at some time be over its capacity. Wide jobs make many holdings, so \
these are found by sorting numbers alone. Two devices with one hash only look more crowded."""
*/
with starts_and_ends as (
    -- Within one moment, ends come before starts.
    select device_id, capacity, unnest([2 * epoch_us(last), 2 * epoch_us(first) + 1]) as turn,
        unnest([-held, held]) as change
    from node_holdings
), crowded_devices as (
    select device_id from starts_and_ends
    qualify sum(change) over (partition by device_id order by turn) > capacity and change > 0
)
from node_holdings where device_id in (from crowded_devices)
