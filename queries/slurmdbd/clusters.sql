select name, deleted, rpc_version div 256 from cluster_table order by name
