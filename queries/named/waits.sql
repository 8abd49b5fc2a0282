/*
summary = "The median and 95th percentile of the wait from Eligible to Start, by partition, QOS and GPU count."
*/
select cluster, "partition", qos, gpus, count(*) as runs, quantile_cont(wait_s, 0.5) as median_wait_s,
    quantile_cont(wait_s, 0.95) as p95_wait_s, max(wait_s) as longest_wait_s
from run_waits group by all order by all
