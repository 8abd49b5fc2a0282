/*
summary = "The hours that open errors and warnings put in doubt, by account and TRES. Each run counts once."
*/
select account, tres, count(*) as runs, sum(hours) as hours_at_stake
from stakes where hours > 0 group by account, tres order by tres <> 'gres/gpu', tres, hours_at_stake desc, account
