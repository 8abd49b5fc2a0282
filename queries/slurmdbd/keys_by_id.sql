select job_db_inx from {job_table} where {column} in ({ids})
