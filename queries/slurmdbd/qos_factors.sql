select cast(name as binary), usage_factor from qos_table
