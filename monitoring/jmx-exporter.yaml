# Rules for the Prometheus JMX exporter on a Connect worker.
includeObjectNames: ["io.pgsluice:*", "kafka.connect:type=connector-task-metrics,*"]
rules:
  - pattern: 'io\.pgsluice<type=(\w+), connector="(.*)", prefix="(.*)", table="(.*)"><>(\w+_total)'
    name: pgsluice_$1_$5
    labels: &table {connector: $2, prefix: $3, table: $4}
    type: COUNTER
    cache: true
  - pattern: 'io\.pgsluice<type=(\w+), connector="(.*)", prefix="(.*)", table="(.*)"><>(\w+)'
    name: pgsluice_$1_$5
    labels: *table
    type: GAUGE
    cache: true
  - pattern: 'io\.pgsluice<type=(\w+), connector="(.*)", prefix="(.*)"><>(\w+_total)'
    name: pgsluice_$1_$4
    labels: &pipeline {connector: $2, prefix: $3}
    type: COUNTER
    cache: true
  - pattern: 'io\.pgsluice<type=(\w+), connector="(.*)", prefix="(.*)"><>(\w+)'
    name: pgsluice_$1_$4
    labels: *pipeline
    type: GAUGE
    cache: true
  - pattern: 'kafka\.connect<type=connector-task-metrics, connector=(.+), task=(\d+)><>status: (\w+)'
    name: kafka_connect_connector_task_status
    labels: {connector: $1, task: $2, status: $3}
    value: 1
    type: GAUGE
