-- What a diagnosis may return, and the findings that one has taken.
create table no_explanation (finding_id varchar, cause varchar, hours_at_stake double);
create table diagnosed (finding_id varchar);
