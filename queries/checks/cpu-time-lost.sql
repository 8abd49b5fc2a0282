/*
summary = "A step's TotalCPU is 0, although its tasks were sampled using CPU time."
severity = "warning"
needs = ["CPU time and samples"]
why = "seff, and every report that reads TotalCPU, takes a busy job for an idle one."
exceptions = "The extern step."
remedy = "Read `cpu` in TRESUsageInTot, as `efficiency` does. The job's allocation and its charge are not affected."
*/
select run_id, step, 'cpu' as tres, format('{:.0f}', s.sampled_cpu_time_s) as expected,
    'TRESUsageInTot' as expected_from, 0 as actual, 0 as hours_at_stake,
    format('{} has a TotalCPU of 0, but was sampled using {} s', record_name(step), expected) as message
from judged_steps_of('step_rows') s join job_rows using (run) where is_cpu_time_lost
