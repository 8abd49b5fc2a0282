/*
row = "The command line of one of `policy_records`, with each amount of CPUs or memory made 1."
kind = "view"
*/
-- The rules ask only whether an amount is 0, and far fewer lines are distinct without it.
select run, step, job_name,
    regexp_replace(submit_line, ' (--(?:mem|mem-per-[cg]pu|cpus-per-task|cpus-per-gpu)[= ]|-c ?)[1-9]\w*', ' \11', 'g')
        as submit_line
from policy_records where submit_line is not null
