/*
row = "A run whose command line has, or may have, one of the `options`, given by their long names."
kind = "macro"
parameters = ["options"]
*/
select distinct run from record_options where step is null and list_contains(options, option)
