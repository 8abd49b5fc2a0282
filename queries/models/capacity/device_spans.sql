/*
row = "A run that holds GPUs, MPS or shards on described nodes, from `first` until `last`."
*/
select run, snapshot, cluster, p.alloc_set, p.node_set, req_set, hosts, coalesce(job_id_raw, seq) as submit_order,
    -- Up to 23.02 the record that a resize opens has the first Start, and the time of the resize as Submit.
    greatest(start_time, submit_time) as first,
    end_time is null and coalesce(state in ('RUNNING', 'SUSPENDED'), false) as is_open,
    -- A file was read at its latest time, so its open jobs still hold their GPUs in that second.
    coalesce(ended_at, end_time, if(is_open, observed_at + to_seconds((j.source = 'file' and was_read)::int),
        start_time + to_seconds(elapsed_s))) as last
from placed_runs p join job_rows j using (run) join tres_sets alloc on alloc.set_id = p.alloc_set
left join tres_sets req on req.set_id = req_set left join requeued_after_end using (run)
where start_time is not null and times_exact and state is distinct from 'REVOKED' and first < last
    and alloc.gpus + alloc.mps + alloc.shards > 0
    and run not in (select run from requeued_after_resize)
    -- Before 21.08.7 a job that shrank keeps the devices of the nodes that it gave up, so its count proves nothing.
    and not (run in (from resized_runs) and coalesce(
        (alloc.gpus, alloc.mps, alloc.shards) = (req.gpus, req.mps, req.shards)
            and (alloc.nodes < req.nodes or alloc.cpus < req.cpus) or req_set is null, false))
