# yaml-language-server: $schema=../config-schemas/pipeline.schema.json
apiVersion: pgsluice.io/v1
kind: Source
metadata:
  name: shop
spec:
  dsn: postgres://postgres@source:5432/shop
  password: ${env:SOURCE_PASSWORD}
---
apiVersion: pgsluice.io/v1
kind: Destination
metadata:
  name: warehouse
spec:
  dsn: postgres://postgres@target:5432/warehouse
  password: ${env:TARGET_PASSWORD}
---
apiVersion: pgsluice.io/v1
kind: Pipeline
metadata:
  name: shop
spec:
  mode: continuous
  source:
    ref: shop
    streams:
      - public.*
      # - name: customers
      #   excludeColumns: [password_hash]
      # - name: page_views
      #   cursor: seen_at
      #   schedule: {every: 15m}
      #   require: effectively_once
  destination:
    ref: warehouse
    deletes: soft
  schemaPolicy: allow_all
  delivery:
    require: exactly_once
    commit: {interval: 200ms}
