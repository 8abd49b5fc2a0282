update all_findings set status = case
    when resolved_at is not null then 'resolved'
    when waiver is not null then 'waived'
    when is_news or was = 'waived' then 'new'
    else 'known'
end;

update all_findings set raised_in = $audit, in_this_audit = true where status = 'new';
