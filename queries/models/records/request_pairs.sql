/*
row = "A ReqTRES and an AllocTRES that differ and have a GRES or a licence, once for each such pair."
*/
select distinct req_set as left_set, alloc_set as right_set
from job_rows join tres_sets req on req.set_id = req_set join tres_sets alloc on alloc.set_id = alloc_set
where req_set <> alloc_set and req.text <> '' and alloc.text <> ''
    and (contains(req.text, '/') or contains(alloc.text, '/'))
