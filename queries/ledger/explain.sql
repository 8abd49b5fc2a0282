update all_findings
set cause_id = $cause_id, bug_id = $bug_id, cause = explained.cause,
    hours_at_stake = if($spares_charge, 0, coalesce(explained.hours_at_stake, all_findings.hours_at_stake)),
    doubts = if($spares_charge, null, doubts)
from explained where explained.finding_id = all_findings.finding_id;

insert into diagnosed select finding_id from explained;
