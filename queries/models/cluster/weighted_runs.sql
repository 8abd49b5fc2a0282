/*
row = "An allocation whose partition's billing weights are known."
kind = "view"
*/
from described_runs semi join billing_formulas using (snapshot, "partition")
-- A reconfiguration weighs running jobs again, so one that ran through a change can have either count.
where not outlasts_weights
