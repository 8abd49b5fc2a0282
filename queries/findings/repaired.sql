-- A value that has been repaired to what the ledger said is settled, even where a witness still says otherwise.
create macro is_settled_by(finding, repair) as if(
    repair.field = 'AllocTRES',
    finding.doubts = 'count' and tres_name(lower(finding.tres)) = tres_name(lower(repair.tres))
        -- CPUs and memory that were asked for with each GPU follow the count that was replaced.
        or repair.tres = 'gres/gpu' and finding.check_id in ('per-gpu-differs-from-command', 'tres-per-differs'),
    -- The steps keep their times.
    finding.check_id in ('impossible-times', 'runaway-closed') and (finding.step is not null or repair.field = 'End'));

delete from found f using standing_repairs r where f.run_id = r.run_id and is_settled_by(f, r);
