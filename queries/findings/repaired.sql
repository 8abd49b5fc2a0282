-- A value that has been repaired to what the ledger said is settled, even where a witness still says otherwise.
delete from found f using standing_repairs r
where f.run_id = r.run_id and if(
    r.field = 'AllocTRES',
    f.doubts = 'count' and tres_name(lower(f.tres)) = tres_name(lower(r.tres))
        -- CPUs and memory that were asked for with each GPU follow the count that was replaced.
        or r.tres = 'gres/gpu' and f.check_id in ('per-gpu-differs-from-command', 'tres-per-differs'),
    -- The steps keep their times.
    f.check_id in ('impossible-times', 'runaway-closed') and (f.step is not null or r.field = 'End'));
