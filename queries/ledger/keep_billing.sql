-- An undated description is not kept, so its weights may be lacking now. While a run's other counts stay the same, its
-- billing stays as it was weighed.
create or replace macro billing_and_other_counts(corrections_table) as table
select run_id, max(basis) filter (tres = 'billing') as billing_basis,
    list_sort(list((tres, recorded_count, corrected_count)) filter (tres <> 'billing')) as other_counts
from query_table(corrections_table) where tres is not null group by run_id;

create table runs_keeping_billing as
select run_id
from billing_and_other_counts('stored_counts') old left join billing_and_other_counts('new_corrections') new using (run_id)
where old.other_counts is not distinct from new.other_counts and case new.billing_basis
    when 'proven' then false
    -- An estimate without weights is better only than nothing.
    when 'estimated' then old.billing_basis is distinct from 'unknown'
    else true
end;

delete from new_corrections where tres = 'billing' and run_id in (from runs_keeping_billing);
insert into new_corrections by name
from stored_counts where tres = 'billing' and run_id in (from runs_keeping_billing);
