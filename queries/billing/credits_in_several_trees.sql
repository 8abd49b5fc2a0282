-- The accounts of open credits that name no cluster, if the clusters then had them in different places.
select distinct account from credits join account_paths using (account)
where credits.cluster is null and closed_period is null and dated >= since and dated < until
group by account, dated having count(distinct account_path) > 1
order by account
