/*
row = "A job or step whose command line was parsed, with the number of what it asks for."
*/
select run, step, request
from record_lines r join line_requests a
    on r.line = a.line and r.nodes = a.nodes and coalesce(r.component, -1) = coalesce(a.component, -1)
