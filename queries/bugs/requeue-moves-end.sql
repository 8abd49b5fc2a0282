/*
symptom = "Requeuing a job that has ended makes its record REQUEUED, with the time of the requeue as End."
spoils = "charge"
charge = "Too high: the time between the job's end and the requeue is charged, up to about MinJobAge."
workaround = "Charge the run until the end of its batch step."
first_affected = "20.11.0"
maybe_earlier = true
fixed = ["25.11.3"]
fixed_by = ["72918a141c"]
caveat = "Seen on a running 22.05.8, and read in the source of the others. The change log names only another effect."
exposed = "Every cluster on which jobs that failed or timed out are run again with `scontrol requeue`."
cause = "The time between a job's end and its requeue is charged"
explains = ["record-changed", "requeued-after-end"]
*/
select finding_id from open_findings where doubts = 'end'
