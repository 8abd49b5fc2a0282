/*
symptom = "When a job with whole nodes shrinks, it loses the specialized cores of each released node from its CPUs too."
spoils = "charge"
charge = "Too low after the resize. A job that gives up many nodes can be left without any CPU or billing count."
workaround = "Charge the later record for the usable CPUs of its nodes."
first_affected = "22.05.0"
maybe_earlier = true
reproduced = ["22.05-lab", "24.11-lab", "26.05-lab"]
caveat = "Seen on a running 22.05.8, 24.11.7 and 26.05.3. Only the nodes' description shows it."
exposed = "Clusters with CoreSpecCount or CpuSpecList on which exclusive jobs shrink."
cause = "A job that gave up whole nodes is booked with too few CPUs"
explains = ["billing-differs-from-weights", "billing-missing", "resize-short-of-cpus", "step-exceeds-job"]
*/
select finding_id from open_findings
where name in ('cpu', 'billing') and run in (select run from open_findings where check_id = 'resize-short-of-cpus')
