/*
row = "An entry that a TRES string has more than once."
*/
select set_id, tres, times from tres_entries where times > 1
