/*
row = "A run whose unknown counts cannot change its billing, since its partition gives them no weight."
kind = "view"
*/
select run from count_verdicts v join weighted_runs w using (run)
left join billing_weights b
    on (b.snapshot, b."partition") = (w.snapshot, w."partition") and tres_name(b.tres) = tres_name(v.tres)
where basis = 'unknown' group by run having coalesce(max(weight), 0) = 0
