-- Each header in a file begins an export, with a window of its own.
insert into export_edges
with exports as (
    select unnest($seqs[:-2]) as first_seq, unnest($seqs[2:]) as next_seq
), runs as (
    select first_seq, next_seq, start_time, end_time,
        min(start_time) over of_export as export_start, max(end_time) over of_export as export_end
    from (from job_rows where listing = $listing) asof join exports on seq >= first_seq
    window of_export as (partition by first_seq)
)
select first_seq, next_seq, export_start, export_end from runs group by all
having count(*) filter (start_time = export_start) > 1 or count(*) filter (end_time = export_end) > 1;
