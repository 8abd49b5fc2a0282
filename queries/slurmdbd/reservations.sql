select cast(resv_name as binary), time_start, time_end, tres, assoclist from {resv_table}
where time_start < {last} and time_end >= {first}
