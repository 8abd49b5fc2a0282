-- Deleting a QOS sets its factor to 1, so what it had is not known.
select cast(name as binary), usage_factor from qos_table where deleted = 0
