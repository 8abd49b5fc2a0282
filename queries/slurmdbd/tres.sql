select id, cast(if(name = '', type, concat(type, '/', name)) as binary) from tres_table
