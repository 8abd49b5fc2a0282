/*
symptom = """
After `scontrol update NodeList=` has shrunk a job, the new record has the job's first Start, and not the time of the \
resize. An update of the time limit and the name does the same to a job that has shrunk in any way."""
spoils = "charge"
charge = "Too high: the time before the resize is charged twice, the second time at the new size."
workaround = """
Charge the later record from its Submit, which is the time of the resize. NumNodes= avoids it, until the job is \
updated again."""
first_affected = "23.11.5"
reproduced = ["24.11-lab", "25.11-lab", "26.05-lab"]
caveat = "It is what the fix of resize-repeats-start left. That it goes back to 23.11.5 is deduced from that commit."
exposed = "Every cluster on which running jobs are shrunk to a list of nodes."
cause = "The time before a resize is counted twice"
explains = ["impossible-times", "node-over-capacity", "runs-overlap"]
*/
from repeated_starts
