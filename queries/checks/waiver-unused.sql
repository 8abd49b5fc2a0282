/*
summary = "A waiver covers no finding."
severity = "info"
needs = ["waivers"]
quotes_users = true
why = "Its fault is gone, or its selectors are misspelt; and it would hide the next such fault."
exceptions = "A waiver without `expires` or `before` covers its job only once that has finished."
remedy = "Remove it from the config, or correct its selectors."
*/
select title as rule, 'at least 1' as expected, 'the config' as expected_from, 0 as actual,
    format('the waiver of {} ({}) covers no finding', title, reason) as message
from waivers where uses = 0 and not has_expired
