/*
row = "The count of one of `compared_names` in a TRES string."
*/
select set_id, tres_id, count, rounding from tres_counts join compared_names using (tres)
