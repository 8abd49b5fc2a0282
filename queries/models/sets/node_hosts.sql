/*
row = "A host of a distinct node list. Reading it spells out every list."
kind = "view"
*/
select node_set, node from hosts_of('node_sets')
