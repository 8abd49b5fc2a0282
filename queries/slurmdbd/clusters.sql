select name, deleted, rpc_version div 256, mod_time from cluster_table order by name
