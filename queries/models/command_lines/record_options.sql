/*
row = "An option that is, or may be, on the command line of a job or step."
kind = "view"
*/
select run, step, option from record_requests join line_options using (request)
