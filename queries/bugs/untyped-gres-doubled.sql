/*
symptom = "The total of a GRES can be counted twice, once for its type and once without."
spoils = "charge"
charge = "Too high, if it reaches the record."
workaround = "Charge the sum of the typed entries."
first_affected = "23.02.0"
fixed = ["23.02.4"]
introduced_by = ["f48d4a12d1"]
fixed_by = ["d62c31da95"]
caveat = """
The fix speaks only of limits. The same routine makes a job's TRES, but the source does not settle whether records \
were wrong."""
exposed = "Clusters whose GRES have types."
hardware = "typed"
*/
