-- Billed accounts that stand under no parent, though a tree is known.
select distinct account_path from bill_sums
where not contains(account_path, ',') and account_path <> 'root' and exists (from accounts)
order by account_path
