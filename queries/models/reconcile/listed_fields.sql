/*
row = "A field that a saved listing has. A file need not have every column, but then has it for no record."
*/
with field_values as (
    select unnest(fields) from compared_fields('sacct_records') where (select is_saved from sacct_reading)
)
select distinct field from (unpivot field_values on columns(*) into name field value value)
