-- The thresholds of the checks, and the tests and words that several of them share.

-- Slurm 22.05 sends starts to slurmdbd every five seconds.
create macro time_to_arrive_s() as 10;

-- Hosts whose clocks differ by more than munge's time to live cannot work together.
create macro clock_skew_s() as 300;

-- Times are whole seconds, and a job and its step are stamped apart.
create macro rounding_s() as 2;

-- A step's end is recorded when its processes are gone, which KillWait and UnkillableStepTimeout can delay.
create macro step_cleanup_s() as 900;

-- A job that started sooner than this after its submission left no time for `scontrol update`.
create macro time_to_update_s() as 3;

-- The start of a job without times, so that the latest description judges it.
create macro no_time() as '9999-01-01 00:00:00+00'::timestamptz;

-- Whether the record of something that happened at `moment` must have reached the source.
create macro has_settled(source, observed_at, moment) as
    source = 'file' or coalesce(epoch_us(moment) < epoch_us(observed_at) - 1000000 * time_to_arrive_s(), true);

-- DuckDB makes `<>` across a join a condition of that join, which then cannot use its fastest table.
create macro sets_differ(one, other) as xor(one, other) <> 0;

-- Slurm can give a job fewer CPUs than --cpus-per-gpu asks: on several nodes, and one core under --overcommit.
create macro may_be_short_of_cpus(allocated, wanted, requested, nodes) as
    coalesce(requested, 0) < wanted and (nodes > 1 or allocated <= 2);

-- Specialized cores and unused threads leave a whole node with fewer CPUs than it has, but more than a quarter.
create macro may_be_all_cpus(cpus, capacity) as cpus * 4 > capacity;

-- A job's hours are put in GPUs if it has any, and else in CPUs.
create macro main_tres(gpus) as if(gpus > 0, 'gres/gpu', 'cpu');
create macro main_hours(gpus, cpus, seconds) as if(gpus > 0, gpus, cpus) * (seconds / 3600);

create macro not_tracked(name) as name || ' is not tracked by AccountingStorageTRES';
create macro overwritten_by_resize() as 'A resize overwrote the allocation from before it';
create macro booked_too_low(name) as 'A job on several nodes is booked with too little ' || name;
