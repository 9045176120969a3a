# Alert rules for mirrors on a cluster that has Flink's Prometheus reporter. Flink turns the job
# name "icemirror shop" into the label job_name="icemirror_shop". Fit the thresholds to your mirror.
groups:
  - name: icemirror
    rules:
      - alert: IcemirrorGone
        expr: |
          max by (job_name) (max_over_time(flink_taskmanager_job_task_operator_logPosition[1d]))
          unless max by (job_name) (flink_taskmanager_job_task_operator_logPosition)
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.job_name }} is not running, so Postgres is retaining WAL."
          description: Submit it again, or run `icemirror drop --yes` if it is retired.

      - alert: IcemirrorRetainsWal
        expr: max by (job_name) (flink_taskmanager_job_task_operator_retainedWalBytes) > 10e9
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.job_name }} holds back {{ $value | humanize }}B of WAL."
          description: Run `icemirror status`. Look for a long transaction, or a log that cannot be written.

      - alert: IcemirrorRestarting
        expr: increase(flink_jobmanager_job_numRestarts{job_name=~"icemirror_.*"}[15m]) > 5
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.job_name }} keeps restarting."
          description: The Exceptions tab of the web UI has the cause.

      - alert: IcemirrorNotCommitting
        expr: changes(flink_jobmanager_job_numberOfCompletedCheckpoints{job_name=~"icemirror_.*"}[10m]) == 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.job_name }} has completed no batch for 15 minutes."
          description: Check the log's storage and catalog with `icemirror check`.

      - alert: IcemirrorCaptureLag
        expr: max by (job_name) (flink_taskmanager_job_task_operator_captureLagMillis) / 1000 > 600
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "The log of {{ $labels.job_name }} is {{ $value | humanizeDuration }} behind Postgres."
          description: Run `icemirror status`. Postgres may be out of reach, or the job working off a backlog.

      - alert: IcemirrorApplyLag
        # Keep this well above target.apply-interval.
        expr: max by (job_name) (flink_taskmanager_job_task_operator_applyLagMillis) / 1000 > 1800
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "The target of {{ $labels.job_name }} is {{ $value | humanizeDuration }} behind."
          description: Run `icemirror status`. The stream may be silent, or apply failing, suspended, or waiting for a snapshot.

      - alert: IcemirrorApplyFailing
        expr: max by (job_name) (flink_taskmanager_job_task_operator_applyFailing) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.job_name }} cannot write to its target. Capture goes on."
          description: "`icemirror status` shows the target's error."

      - alert: IcemirrorStaleTables
        expr: max by (job_name) (flink_taskmanager_job_task_operator_tablesTroubled) > 0
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value }} tables of {{ $labels.job_name }} are not being updated."
          description: "`icemirror status` says why for each."

      - alert: IcemirrorUnfitValues
        expr: delta(max by (job_name) (flink_taskmanager_job_task_operator_unfitValues)[1h:1m]) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.job_name }} has met values that their pinned columns cannot hold."
          description: "`icemirror status` names the tables. Without its pin in `types`, a column is exact."

      - alert: IcemirrorRefusedTables
        expr: max by (job_name) (flink_taskmanager_job_task_operator_tablesRefused) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value }} tables of {{ $labels.job_name }} are refused, and so not mirrored."
          description: "`icemirror status` gives the reason and the remedy for each."

      - alert: IcemirrorLoopFailing
        expr: max by (job_name) (flink_taskmanager_job_task_operator_loopsFailing) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value }} background loops of {{ $labels.job_name }} keep failing."
          description: "`icemirror status` names each, with its error."

      # The gauges of the last two rules exist only with target.verify-interval.
      - alert: IcemirrorTablesDiffered
        expr: max by (job_name) (max_over_time(flink_taskmanager_job_task_operator_tablesDifferent[1h])) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value }} tables of {{ $labels.job_name }} differed from the source."
          description: The job copies them again. Find out what else writes to the target tables.

      - alert: IcemirrorNotVerified
        # Keep the hours well above the time that one verification takes.
        expr: |
          max by (job_name) (flink_taskmanager_job_task_operator_verifyOverdueMillis) / 3600e3 > 2
          or max by (job_name) (flink_taskmanager_job_task_operator_tablesNotCompared) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.job_name }} has not verified all of its tables."
          description: Run `icemirror status`. A long transaction in Postgres holds verification up.
