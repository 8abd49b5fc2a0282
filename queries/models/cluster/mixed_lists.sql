/*
row = """
A GRES that some nodes of a list give a type and others do not. `untyped` is what the others have of `capacity`."""
*/
select snapshot, node_set, tres_name(tres) as name, untyped_part(tres, capacity) as untyped,
    max(capacity) as capacity
from list_capacity where starts_with(tres, 'gres/')
group by snapshot, node_set, name having untyped between 1 and max(capacity) - 1
