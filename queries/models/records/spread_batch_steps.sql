/*
row = "The batch or interactive step of a job on several nodes."
*/
select run, run_id, step, alloc_set, job_alloc_set, job_req_set, job_state from job_steps
where step in ('batch', 'interactive') and job_alloc_set in (select set_id from tres_sets where nodes > 1)
