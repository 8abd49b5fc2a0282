-- Whether a bug is worth looking for: some flagged run is of a release that has it, or of no known release.
select exists (from affected_releases where answer <> 'no')
    or exists (from flagged_runs anti join flagged_releases using (run_id))
