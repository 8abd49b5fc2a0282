-- Billed accounts, or those above them, that stand under no parent, though a tree is known.
select distinct split_part(account_path, ',', 1) as top from bill_sums
where top <> 'root' and exists (from accounts)
order by top
