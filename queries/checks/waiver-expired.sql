/*
summary = "A waiver has expired."
severity = "warning"
needs = ["waivers"]
quotes_users = true
why = "The findings that it covered count again."
remedy = "Remove it from the config, or give it a later `expires`."
*/
select title as rule, 'a date to come' as expected, 'the config' as expected_from, expires as actual,
    format('the waiver of {} ({}) expired on {}', title, reason, expires) as message
from waivers where has_expired
