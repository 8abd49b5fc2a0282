-- Of a listing that is made of several reads, each record is dated by its own, so that the latest wins.
create or replace view listing_spans as
select first_seq, lead(first_seq) over (order by first_seq) as next_seq, read_at from listing_parts;

update job_rows set observed_at = read_at from listing_spans
where listing = $listing and seq >= first_seq and (next_seq is null or seq < next_seq);

update step_rows set observed_at = read_at from listing_spans
where listing = $listing and seq >= first_seq and (next_seq is null or seq < next_seq);

update loose_steps set observed_at = read_at from listing_spans
where listing = $listing and seq >= first_seq and (next_seq is null or seq < next_seq);
