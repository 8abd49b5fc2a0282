# Prometheus rules over the metrics of a nightly `tresaudit audit --metrics FILE`.
groups:
  - name: tresaudit
    rules:
      - alert: TresauditNewErrors
        expr: tresaudit_new_findings{severity="error"} > 0
        labels:
          severity: warning
        annotations:
          summary: "The Slurm accounting audit found {{ $value }} new errors"
          description: Open report.html in the store.

      - alert: TresauditNewWarnings
        expr: tresaudit_new_findings{severity="warning"} > 0
        labels:
          severity: info
        annotations:
          summary: "The Slurm accounting audit found {{ $value }} new warnings"
          description: Open report.html in the store.

      - alert: TresauditStale
        expr: time() - tresaudit_last_success_timestamp_seconds > 26 * 3600
        labels:
          severity: warning
        annotations:
          summary: "No Slurm accounting audit has finished for {{ $value | humanizeDuration }}"
          description: Run the nightly command by hand to see why. It catches up on the nights that it missed.

      - alert: TresauditAbsent
        expr: absent(tresaudit_last_success_timestamp_seconds)
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Prometheus has no metrics from the Slurm accounting audit
          description: Check that --metrics names a .prom file in node_exporter's textfile folder.
