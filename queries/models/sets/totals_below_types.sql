/*
row = "A row of `gres_sums` whose typed entries add up to more than the untyped one."
*/
from gres_sums where typed > untyped + rounding
