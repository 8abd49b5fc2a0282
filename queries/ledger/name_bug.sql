-- A finding is a bug's only if its run's release may have the bug, and is only likely so unless that is known.
create or replace table bug_odds as
select finding_id, coalesce(bool_or(answer <> 'no'), true) as is_possible,
    coalesce(bool_and(answer = 'yes') and (bool_or(is_known) or count(release) = 2), false) as is_certain
from explained join open_findings using (finding_id)
left join flagged_releases using (run_id) left join affected_releases using (release)
group by finding_id;

delete from explained where finding_id in (select finding_id from bug_odds where not is_possible);

update explained set cause = format('{} ({}Slurm bug {})', cause, if(is_certain, '', 'likely '), $bug_id)
from bug_odds where bug_odds.finding_id = explained.finding_id;
