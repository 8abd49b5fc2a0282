/*
summary = "CPU, GPU and billing hours by account; with gpu_type, only the jobs and GPUs whose type matches that glob."
parameters = { gpu_type = { default = "" } }
*/
with booked as (
    select *, gpus_of_type(alloc_tres, gpus, $gpu_type) as wanted_gpus from bookings
)
select account, count(*) filter (booking = 'recorded') as runs,
    recorded_hours(wanted_gpus, seconds, booking) as gpu_hours,
    recorded_hours(cpus, seconds, booking) as cpu_hours,
    recorded_hours(billing, seconds, booking) as billing_hours,
    corrected_hours(wanted_gpus, seconds) as corrected_gpu_hours,
    hours_difference(wanted_gpus, seconds, booking) as gpu_hours_difference,
    corrected_hours(cpus, seconds) as corrected_cpu_hours,
    hours_difference(cpus, seconds, booking) as cpu_hours_difference,
    corrected_hours(billing, seconds) as corrected_billing_hours,
    hours_difference(billing, seconds, booking) as billing_hours_difference,
    count(*) filter (is_unknown) as unknown_runs
from booked where $gpu_type = '' or wanted_gpus > 0
group by 1 order by gpu_hours desc, cpu_hours desc, 1
