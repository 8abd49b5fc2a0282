/*
summary = "CPU, GPU and billing hours by account; with gpu_type, only the jobs and GPUs whose type matches that glob."
parameters = { gpu_type = { default = "" } }
*/
select "account", count(*) as runs, sum(gpus_of_type(alloc_tres, gpus, $gpu_type) * seconds) / 3600 as gpu_hours,
    sum(cpus * seconds) / 3600 as cpu_hours, sum(billing * seconds) / 3600 as billing_hours
from usage where $gpu_type = '' or gpus_of_type(alloc_tres, gpus, $gpu_type) > 0
group by all order by gpu_hours desc, cpu_hours desc, 1
