select id_assoc, cast(acct as binary) from {assoc_table}
