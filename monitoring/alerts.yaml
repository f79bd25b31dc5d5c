groups:
  - name: pgsluice
    rules:
      - alert: PgsluiceLagging
        # An idle source reports every ten seconds.
        expr: pgsluice_sink_lag_seconds > 60
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The target of {{ $labels.connector }} is {{ $value | humanizeDuration }} behind
          description: pgsluice status tells what it waits for.
      - alert: PgsluiceTaskFailed
        expr: kafka_connect_connector_task_status{status="failed"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A task of {{ $labels.connector }} has failed
          description: Its status has the cause and the remedy. A source holds WAL until it runs again.
      - alert: PgsluiceSourceGone
        expr: max by (connector) (max_over_time(pgsluice_source_retained_wal_bytes[1d])) unless max by (connector) (pgsluice_source_lag_seconds)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has stopped, and its slot may be holding WAL"
          description: Resume it, or drop the slot with pgsluice delete and silence this for a day.
      - alert: PgsluiceSourceStalled
        # It cannot measure its slot while it is retrying.
        expr: pgsluice_source_lag_seconds > 600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} is {{ $value | humanizeDuration }} behind its log, which its slot retains"
          description: pgsluice status tells what it is retrying.
      - alert: PgsluiceRetainsWal
        expr: pgsluice_source_retained_wal_bytes > 8 * 1024 ^ 3
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The slot of {{ $labels.connector }} retains {{ $value | humanize1024 }}B of WAL
          description: Look for a paused connector, a slow Kafka or a long transaction.
      - alert: PgsluiceTableWaits
        expr: pgsluice_sink_table_waiting == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} of {{ $labels.connector }} waits"
          description: pgsluice status has the reason and the remedy.
      - alert: PgsluiceColumnLacksMask
        expr: pgsluice_source_withheld_columns > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} does not send {{ $value }} columns that lack a mask"
          description: pgsluice status names them.
      - alert: PgsluiceHold
        expr: pgsluice_sink_table_holds > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A change of {{ $labels.table }} is held in {{ $labels.connector }}
          description: pgsluice holds lists it, and ends it.
