/*
row = "A distinct node list, with the number of its hosts."
*/
select node_set, sum(high - low + 1)::bigint as hosts from host_ranges group by node_set
