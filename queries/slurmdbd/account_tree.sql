select cast(acct as binary), cast(parent_acct as binary) from {assoc_table} where user = ''
