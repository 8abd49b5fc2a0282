-- No waiver can select an erased user's findings any more, so those that were waived stay so.
update all_findings set waiver = $erased
where resolved_at is null and finding_id in (select finding_id from stored_findings where waiver = $erased and "user" is null);
