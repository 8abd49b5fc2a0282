/*
row = "An open finding on a run that has an alarm. An `info` alone is too little to blame a bug or change a charge."
*/
select finding_id, check_id from open_findings where run in (select run from open_findings where is_alarm)
