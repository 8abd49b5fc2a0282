/*
row = "A run whose AllocTRES and NodeList are those from after its resize."
kind = "view"
*/
select distinct run from open_findings where check_id = 'allocation-overwritten'
