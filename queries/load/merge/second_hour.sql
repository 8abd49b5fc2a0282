-- Before the merge. Local times are read as the first of the two hours that autumn repeats, unless another observation
-- has the exact Start. The times of a piece that sacct -T has cut are not exact either, in any hour.
update job_rows in_doubt set start_time = exact.start_time, end_time = in_doubt.end_time + to_hours(1)
from job_rows exact
where exact.run = in_doubt.run and exact.times_exact and not in_doubt.times_exact
    and exact.start_time = in_doubt.start_time + to_hours(1) and in_doubt.end_time < exact.start_time
    and look_alike(exact.start_time, in_doubt.start_time, $zone);

update step_rows in_doubt set start_time = exact.start_time, end_time = in_doubt.end_time + to_hours(1)
from step_rows exact
where exact.run = in_doubt.run and exact.step = in_doubt.step and exact.times_exact and not in_doubt.times_exact
    and exact.start_time = in_doubt.start_time + to_hours(1) and in_doubt.end_time < exact.start_time
    and look_alike(exact.start_time, in_doubt.start_time, $zone);
