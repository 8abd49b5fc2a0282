/*
symptom = """
A job with an untyped GRES and several types of a GRES has one type's count as the total, which is then less than \
the typed entries' sum."""
spoils = "charge"
charge = "Too low: all but one type are left out of the total."
workaround = "Charge the sum of the typed entries."
first_affected = "23.02.4"
fixed = ["23.11.5"]
introduced_by = ["d62c31da95"]
fixed_by = ["426eca82d6", "d5e54ccb18"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters whose GRES have types."
hardware = "typed"
*/
