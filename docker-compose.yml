# The whole system on one machine, with simulated cameras. See docs/deployment.md.
#   deploy/make-passwords.sh && docker compose up --build --detach
name: plumewatch

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: plumewatch
  AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?run deploy/make-passwords.sh}

x-settings: &settings
  <<: *s3-keys
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_REGION: us-east-1
  PLUMEWATCH_CREDENTIALS_FILE: /credentials/credentials.json
  PLUMEWATCH_KAFKA_BROKERS: kafka:9092
  PLUMEWATCH_KAFKA_PARTITIONS: "3"
  PLUMEWATCH_MEDIA_GB: "10"
  PLUMEWATCH_MEDIA_URL: s3://plumewatch/media
  PLUMEWATCH_TRITON_ADDRESS: triton:8001

x-plumewatch: &plumewatch
  image: plumewatch:local
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-server: &server
  restart: unless-stopped
  logging: {driver: local}

x-service: &service
  <<: [*plumewatch, *server]
  environment: *settings
  volumes: [&credentials "credentials:/credentials:ro"]
  stop_grace_period: 30s
  depends_on:
    first-user: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz')"]
    interval: 10s
    start_period: 5m

x-site: &site ./helm/plumewatch/files/simulated-site.yaml:/etc/plumewatch/site.yaml:ro

services:
  first-user:
    <<: *plumewatch
    build: .
    pull_policy: build
    entrypoint: [sh, -c]
    command:
      - >-
        test -e "$$PLUMEWATCH_CREDENTIALS_FILE" ||
        printenv ADMIN_PASSWORD | plumewatch access add-user admin --role admin --password-stdin
    environment:
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run deploy/make-passwords.sh}
      PLUMEWATCH_CREDENTIALS_FILE: /credentials/credentials.json
    volumes: ["credentials:/credentials"]

  stage-models:
    <<: *plumewatch
    command: [stage-models, /models]
    volumes: ["models:/models"]

  ingest:
    <<: *service
    command: [serve, ingest, --host=0.0.0.0, --http-port=8080, --grpc-port=50051]
    environment:
      <<: *settings
      PLUMEWATCH_DATA_DIR: /data
      PLUMEWATCH_SITE: /etc/plumewatch/site.yaml
    volumes: [*credentials, *site, "spool:/data"]
    ports: ["127.0.0.1:8081:8080", "127.0.0.1:50052:50051"]

  tube-builder:
    <<: *service
    command: [serve, tube-builder, --host=0.0.0.0, --http-port=8080, --grpc-port=50051]
    ports: ["127.0.0.1:50053:50051"]

  quadtree:
    <<: *service
    command: [serve, quadtree, --host=0.0.0.0, --http-port=8080, --grpc-port=50051]
    ports: ["127.0.0.1:50054:50051"]

  alarm-manager:
    <<: *service
    command: [serve, alarm-manager, --host=0.0.0.0, --http-port=8080, --grpc-port=50051]
    environment:
      <<: *settings
      PGPASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-passwords.sh}
      PLUMEWATCH_DATABASE_URL: postgresql://plumewatch@postgres:5432/plumewatch
      PLUMEWATCH_QUADTREE_ADDRESS: quadtree:50051
      PLUMEWATCH_SITE: /etc/plumewatch/site.yaml
    volumes: [*credentials, *site]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:50051:50051"]

  cameras:
    <<: [*plumewatch, *server]
    command: [simulate-cameras, --host=0.0.0.0, --port=8000]
    # Their fire ignites as they start.
    depends_on:
      ingest: {condition: service_healthy}
      tube-builder: {condition: service_healthy}

  triton:
    <<: *server
    image: nvcr.io/nvidia/tritonserver:26.05-py3
    user: "1000"
    command:
      - tritonserver
      - --model-repository=/models
      - --model-control-mode=none
      - --disable-auto-complete-config
      - --http-port=8000
      - --grpc-port=8001
      - --metrics-port=8002
      - --backend-config=onnxruntime,enable-global-threadpool=1
      - --backend-config=onnxruntime,intra_op_thread_count=2
    environment:
      ORT_DISABLE_TELEMETRY: "1"
    volumes: ["models:/models:ro"]
    depends_on:
      stage-models: {condition: service_completed_successfully, restart: true}

  kafka:
    <<: *server
    image: apache/kafka:4.3.1
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_HEAP_OPTS: -Xms512m -Xmx512m
    volumes: ["kafka:/var/lib/kafka/data"]

  postgres:
    <<: *server
    image: postgres:18
    environment:
      POSTGRES_USER: plumewatch
      POSTGRES_DB: plumewatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-passwords.sh}
    volumes: ["postgres:/var/lib/postgresql"]

  s3:
    <<: *server
    image: chrislusf/seaweedfs:4.18
    entrypoint: [weed]
    # Only S3 asks for a key, so SeaweedFS's other parts stay on loopback.
    # The first write makes the bucket.
    command: >-
      server -dir=/data -ip=127.0.0.1 -s3 -s3.ip.bind=0.0.0.0 -s3.port=8333 -s3.port.iceberg=0
      -master.peers=none -master.telemetry=false -master.volumeSizeLimitMB=256 -volume.max=70
    environment: *s3-keys
    volumes: ["s3:/data"]

  prometheus:
    <<: *server
    image: prom/prometheus:v3.13.1
    volumes:
      - ./deploy/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./helm/plumewatch/monitoring/rules.yaml:/etc/prometheus/rules.yaml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    <<: *server
    image: grafana/grafana:13.2.3
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run deploy/make-passwords.sh}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    volumes:
      - ./deploy/grafana/datasources.yaml:/etc/grafana/provisioning/datasources/plumewatch.yaml:ro
      - ./deploy/grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/plumewatch.yaml:ro
      - ./helm/plumewatch/monitoring/dashboards:/etc/grafana/plumewatch:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

volumes:
  credentials:
  grafana:
  kafka:
  models:
  postgres:
  prometheus:
  s3:
  spool:
