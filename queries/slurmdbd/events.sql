-- A row with a state and no node is an outage of the controller, through which jobs go on running.
select cast(node_name as binary), state, time_start, time_end, cast(tres as binary) from {event_table}
where (node_name <> '' or state = 0) and (time_end = 0 or time_end >= {first})
