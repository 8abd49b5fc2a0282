-- The thresholds of the checks, and the tests and words that several of them share.

-- Slurm 22.05 sends starts to slurmdbd every five seconds.
create macro time_to_arrive_s() as 10;

-- Hosts whose clocks differ by more than munge's time to live cannot work together.
create macro clock_skew_s() as 300;

-- Hosts whose clocks are kept in step differ by less than this.
create macro clock_drift_s() as 5;

-- Times are whole seconds, and a job and its step are stamped apart.
create macro rounding_s() as 2;

-- A step's end is recorded when its processes are gone, which KillWait and UnkillableStepTimeout can delay.
create macro step_cleanup_s() as 900;

-- The same, once the job's script or its extern step is known to have ended in the ordinary way.
create macro orderly_cleanup_s() as 45;

-- A step that was being launched as its job ended can start after it.
create macro step_launch_s() as 60;

-- A controller that was down enforces no limit meanwhile. Half the limit is allowed for that, and at least an hour.
create macro limit_grace_s(limit_s) as greatest(3600, limit_s // 2);

-- A job that started sooner than this after its submission left no time for `scontrol update`.
create macro time_to_update_s() as 3;

-- Nightly audits are not exactly a day apart, and a shorter quiet period says nothing.
create macro shortest_day() as to_hours(20);

-- With fewer jobs than this on a usual day, a quiet one can be chance. Far fewer is this share of the usual.
create macro busy_day_jobs() as 20;
create macro far_fewer_share() as 0.1;

-- Specialized cores are not allocated, even to a job that has the whole node. They leave this share of its CPUs.
create macro least_usable_share() as 0.9;

-- No job from before this ran under Slurm 21.08 or later.
create macro release_of_21_08() as '2021-08-01 00:00:00+00'::timestamptz;

-- The start of a job without times, so that the latest description judges it.
create macro no_time() as '9999-01-01 00:00:00+00'::timestamptz;

-- Whether the record of something that happened at `moment` must have reached the source.
create macro has_settled(source, observed_at, moment) as
    source = 'file' or coalesce(epoch_us(moment) < epoch_us(observed_at) - 1000000 * time_to_arrive_s(), true);

-- How far `moment` is ahead of the clock, or of a later time as of which the record was read.
create macro seconds_ahead(moment, observed_at) as seconds_between(greatest(now(), observed_at), moment);

-- The bits of a job id above these number the cluster of a federation.
create macro is_federated(job_id) as coalesce(numeric_job_id(job_id) >= 1 << 26, false);

-- sbatch, salloc or srun, without its folder.
create macro command_of(submit_line) as parse_filename(split_part(submit_line, ' ', 1));

-- DuckDB makes `<>` across a join a condition of that join, which then cannot use its fastest table.
create macro sets_differ(one, other) as xor(one, other) <> 0;

-- Slurm can give a job fewer CPUs than --cpus-per-gpu asks: on several nodes, and one core under --overcommit.
create macro may_be_short_of_cpus(allocated, wanted, requested, nodes) as
    coalesce(requested, 0) < wanted and (nodes > 1 or allocated <= 2);

-- Specialized cores and unused threads leave a whole node with fewer CPUs than it has, but more than a quarter.
create macro may_be_all_cpus(cpus, capacity) as cpus * 4 > capacity;

-- A node's specialized cores are no more than a quarter of it.
create macro may_differ_by_specialized(fewer, more) as (more - fewer) * 4::hugeint <= more;

-- Some sites record every hardware thread for a job, and one for each core on its batch step.
create macro may_be_threads_of(cores, fewest, most) as
    cores * 2::hugeint between fewest and most or cores * 4::hugeint between fewest and most;

-- Over the entries of one GRES: what its total has beyond its types.
create macro untyped_part(tres, count) as sum(if(tres_type(tres) is null, count, -count));

-- A job's hours are put in GPUs if it has any, and else in CPUs.
create macro main_tres(gpus) as if(gpus > 0, 'gres/gpu', 'cpu');
create macro main_hours(gpus, cpus, seconds) as if(gpus > 0, gpus, cpus) * (seconds / 3600);

create macro not_tracked(name) as name || ' is not tracked by AccountingStorageTRES';
create macro overwritten_by_resize() as 'A resize overwrote the allocation from before it';
create macro booked_too_low(name) as 'A job on several nodes is booked with too little ' || name;

-- Whether a finding on the record that a resize closed is decided by the record that it opened.
create macro rests_on_next_record(check_id, rule) as
    check_id = 'wait-charged' or check_id = 'impossible-times' and rule = 'suspended';
