/*
symptom = """
An --overlap step that names no count of GPUs, as in a job with --gpus-per-socket, is recorded with twice the GPUs \
that the job has on its nodes."""
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Give such a step a count of its own, with --gres."
first_affected = "22.05.0"
unsure_from = "23.02.0"
introduced_by = ["a10306082b"]
reproduced = ["22.05-lab"]
caveat = """
Tried only on 22.05.8. The commit is deduced from the source: it picks a step's GPUs in two passes, and both count \
them all. Later releases keep the two passes, and no change log names a fix."""
exposed = "Clusters with GPUs."
hardware = "gpus"
cause = "An --overlap step is recorded with twice its job's GPUs"
explains = ["step-exceeds-job"]
*/
select finding_id from open_findings join flagged_counts c using (run, tres)
where c.name = 'gres/gpu' and steps = 2 * job and coalesce(extern = job, true)
    and (run, step) in (select (run, step) from record_options where option = 'overlap')
