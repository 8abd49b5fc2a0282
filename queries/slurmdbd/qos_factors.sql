-- Deleting a QOS sets its factor to 1, so only the log of changes knows what it had.
select cast(name as binary), usage_factor from qos_table where deleted = 0
