/*
row = "A run whose AllocTRES has no billing, with the billing that it `requested`."
*/
select run, run_id, cluster, "partition", contains(job_id, '+') as is_heterogeneous, req.billing as requested,
    req.text <> '' as has_request, coalesce(alloc.mem_mib, 0) < req.mem_mib as has_less_memory
from job_rows join tres_sets alloc on alloc.set_id = alloc_set left join tres_sets req on req.set_id = req_set
where alloc.billing is null and alloc.text <> ''
