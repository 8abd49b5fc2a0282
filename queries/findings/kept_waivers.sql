-- A waived finding stays so where no waiver could select it: its user has been erased, or this audit has no config.
update all_findings set waiver = stored.waiver
from stored_findings stored
where stored.finding_id = all_findings.finding_id and all_findings.resolved_at is null and stored.waiver is not null
    and (not $has_config or stored.waiver = $erased and stored."user" is null);
