/*
row = "A job or step of one reading, with the `fields` that are compared as text. A job's `step` is empty."
kind = "macro"
parameters = ["records"]
*/
select run_id, coalesce(step, '') as step, cluster, job_id, selected, "user", account,
    submit_time, start_time, end_time,
    {
        JobID: job_id, DBIndex: db_index::varchar, State: state,
        Eligible: eligible_time::varchar, Start: start_time::varchar, "End": end_time::varchar,
        -- These two grow from one reading to the next until the record ends.
        Elapsed: if(end_time is null, null, elapsed_s::varchar),
        Suspended: if(end_time is null, null, suspended_s::varchar),
        Timelimit: time_limit_s::varchar, NNodes: nodes::varchar, NodeList: node_list, NTasks: tasks::varchar,
        ReqTRES: compared_tres_text(req_tres), AllocTRES: compared_tres_text(alloc_tres),
        "User": if(step is null, "user", null), Account: account,
        "Partition": if(step is null, "partition", null), QOS: qos,
        JobName: coalesce(job_name, step_name), "Constraints": "constraints", SubmitLine: submit_line
    } as fields
from query_table(records)
