select name, deleted, rpc_version div 256, creation_time, mod_time from cluster_table order by name
