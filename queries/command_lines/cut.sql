-- From `whole_lines`: each line's options, and of what follows them only the words that could be options too.
create or replace table cut_lines as
with named as (
    select * exclude (submit_line, job_name), case
        when job_name is null or not (contains(submit_line, ' -J ') or contains(submit_line, ' --job-name')) then submit_line
        else submit_line.replace(' -J ' || job_name || ' ', ' -J - ').replace(' --job-name ' || job_name || ' ', ' -J - ')
            .replace(' --job-name=' || job_name || ' ', ' -J - ')
    end || ' ' as whole
    from (
        -- Slurm turns a name's quotes into backticks.
        select * replace (if(contains(job_name, '`') and not contains(submit_line, '`'), job_name.replace('`', '"'), job_name) as job_name)
        from whole_lines where submit_line is not null
    )
), parted as (
    select *, regexp_extract(whole, $options) as head from named
), tailed as (
    select *, substr(whole, length(head)) as tail from parted
)
select * exclude (whole, head, tail), case
    when contains(tail, ' : ') then whole
    when contains(tail, ' -') then head || 'x' || array_to_string(regexp_extract_all(tail, ' -[A-Za-z-]+'), '')
    else head || 'x'
end as cut
from tailed;

create or replace table masked_lines as
select cut, regexp_replace(cut, $masked, ' \11', 'g') as text from (select distinct cut from cut_lines);
