/*
symptom = "The record that a resize opens has the job's first Start, and not the time of the resize."
spoils = "charge"
charge = "Too high: the time before the resize is charged twice, the second time at the new size."
workaround = "Charge the later record from its Submit, which is the time of the resize."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["23.11.5"]
fixed_by = ["16e01212cb"]
reproduced = ["20.11-healthy", "21.08-healthy", "22.05-healthy", "23.02-healthy"]
caveat = """
No change log names it. 23.02.8 has it and 23.11.11 does not; the fix is the commit between them that stops a resize \
from sending the job's start a second time. It leaves resize-to-nodelist-repeats-start."""
exposed = "Every cluster on which running jobs are shrunk with `scontrol update`."
cause = "The time before a resize is counted twice"
explains = ["impossible-times", "node-over-capacity", "runs-overlap"]
*/
from repeated_starts
