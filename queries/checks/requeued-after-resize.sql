/*
summary = "A job's next run is written into the record that its resize opened."
severity = "error"
doubts = "times"
needs = ["State", "Submit", "Start", "steps"]
starts_from = "requeued_after_resize"
why = """
A requeue does not clear the time of the resize, by which slurmdbd finds the record. That then spans the rest of the \
first run, the wait in the queue and the second run, and mixes their allocations."""
exceptions = "A job whose first batch step has not been read."
remedy = "Take the time of the requeue from the controller's log, and give the hours of both parts in an [[adjust]]."
*/
select run_id, 'one run' as expected, 'the record that a resize opens' as expected_from, 'two' as actual,
    restarted_at as occurred_at, main_tres(gpus) as tres,
    main_hours(gpus, cpus, seconds_between(least(start_time, submit_time), restarted_at)) as hours_at_stake,
    format('the batch script starts again {} s after the resize', seconds_between(submit_time, restarted_at)) as message
from requeued_after_resize join runs using (run)
