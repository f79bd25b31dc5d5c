# Give it your cluster's address, your image's name, and the address and checksum of the plugin's zip.
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: pgsluice
  annotations:
    strimzi.io/use-connector-resources: "true"
spec:
  replicas: 2
  bootstrapServers: my-cluster-kafka-bootstrap:9092
  groupId: pgsluice
  configStorageTopic: pgsluice-configs
  offsetStorageTopic: pgsluice-offsets
  statusStorageTopic: pgsluice-status
  config:
    config.providers: env
    config.providers.env.class: org.apache.kafka.common.config.provider.EnvVarConfigProvider
    config.providers.env.param.allowlist.pattern: (SOURCE|TARGET)_PASSWORD
  resources:
    requests: {cpu: "1", memory: 1536Mi}
  jvmOptions:
    -Xmx: 1g
  metricsConfig:
    type: jmxPrometheusExporter
    valueFrom:
      configMapKeyRef: {name: pgsluice-metrics, key: jmx-exporter.yaml}
  template:
    connectContainer:
      env:
        - name: SOURCE_PASSWORD
          valueFrom:
            secretKeyRef: {name: pgsluice-passwords, key: source}
        - name: TARGET_PASSWORD
          valueFrom:
            secretKeyRef: {name: pgsluice-passwords, key: target}
  build:
    output:
      type: docker
      image: images.example.com/pgsluice-connect:0.1.0
    plugins:
      - name: pgsluice
        artifacts:
          - type: zip
            url: https://files.example.com/pgsluice-connect-0.1.0.zip
            sha512sum: replace-with-that-of-SHA512SUMS
