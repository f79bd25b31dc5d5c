# A stack for trying examples/warehouse as it is. Build the plugin first: mvn -DskipTests package
services:
  source:
    image: postgres:18
    command: postgres -c wal_level=logical
    environment:
      POSTGRES_DB: shop
      POSTGRES_PASSWORD: postgres
    ports: ["127.0.0.1:5433:5432"]

  target:
    image: postgres:18
    environment:
      POSTGRES_DB: warehouse
      POSTGRES_PASSWORD: postgres
    ports: ["127.0.0.1:5434:5432"]

  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  connect:
    image: apache/kafka:4.1.1
    depends_on: [kafka, source, target]
    restart: on-failure
    ports: ["127.0.0.1:8083:8083"]
    environment: {SOURCE_PASSWORD: postgres, TARGET_PASSWORD: postgres}
    volumes: ["./distribution/target:/build:ro"]
    command:
      - sh
      - -ec
      - |
        mkdir -p /tmp/plugins
        unzip -oq /build/pgsluice-connect-*.zip -d /tmp/plugins
        cp /opt/kafka/config/connect-distributed.properties /tmp/worker.properties
        printf '\nbootstrap.servers=kafka:9092\nplugin.path=/tmp/plugins\n' >> /tmp/worker.properties
        printf 'config.providers=env\nconfig.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider\n' >> /tmp/worker.properties
        exec /opt/kafka/bin/connect-distributed.sh /tmp/worker.properties
