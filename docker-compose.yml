# The whole service on one machine, to try it out. Not for production: the passwords are public,
# and the stack signs its own tokens.
#
#   docker compose up --build --wait
#   docker compose run --rm demo
name: pin-profile

x-command: &command
  build: .
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  volumes:
    - keys:/var/lib/pin-profile
    - ./deploy/compose:/compose:ro
  environment:
    DATABASE_URL: postgresql://pin:local-only-not-a-secret@postgres:5432/profile
    REDIS_URL: redis://redis:6379/0
    KAFKA_BOOTSTRAP_SERVERS: kafka:9092
    PIN_PUBLIC_URL: http://127.0.0.1:8080
    PIN_KEYS: /var/lib/pin-profile/keyring.json
    PIN_JWKS: /var/lib/pin-profile/jwks.json
    PIN_JWT_ISSUER: pin-identity-dev
    PIN_JWT_AUDIENCE: pin-profile
    PIN_SERVICES: crm
    PIN_DEPLOYMENT: dev
    PIN_CONSENT_URL: https://example.com/consent/1
    PIN_DEV_DIR: /var/lib/pin-profile
    PIN_HANDBOOK_URL: builtin
    PIN_STORAGE_URL: s3://scans/profile
    PIN_S3_ENDPOINT: http://s3:8333
    PIN_S3_REGION: us-east-1
    PIN_S3_ACCESS_KEY: local-only
    PIN_S3_SECRET_KEY: local-only-not-a-secret

x-process: &process
  <<: *command
  restart: unless-stopped
  stop_grace_period: 30s
  volumes:
    - keys:/var/lib/pin-profile:ro
    - ./deploy/compose:/compose:ro
  depends_on:
    redis: {condition: service_healthy}
    setup: {condition: service_completed_successfully}
    release: {condition: service_completed_successfully}

x-check: &check
  interval: 5s
  timeout: 15s
  retries: 5
  start_period: 90s

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: pin
      POSTGRES_PASSWORD: local-only-not-a-secret
      POSTGRES_DB: profile
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *check
      # Over TCP: during its first start the image runs a server that has only a socket file.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, pin, --dbname, profile]

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      <<: *check
      test: [CMD, redis-cli, ping]

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *check
      interval: 15s  # each check starts a JVM
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command:
      - server
      - -dir=/data
      # Only the S3 port checks credentials, so the others stay inside the container.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.peers=none
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=256
      - -volume.max=32
      - -volume.minFreeSpace=100MiB
      - -filer
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.config=/compose/s3.json
      - -s3.port.iceberg=0
    volumes:
      - s3:/data
      - ./deploy/compose:/compose:ro
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  setup:
    <<: *command
    command: [python, /compose/prepare.py]
    depends_on:
      kafka: {condition: service_healthy}
      s3: {condition: service_healthy}

  release:
    <<: *command
    command: [pin-profile, migrate]
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *process
    command: [pin-profile, web]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *check
      test: [CMD, python, /compose/probe.py, "8080", /health/ready]

  worker:
    <<: *process
    command: [pin-profile, worker]
    healthcheck:
      <<: *check
      test: [CMD, python, /compose/probe.py, "9401", /metrics]

  relay:
    <<: *process
    command: [pin-profile, relay]
    healthcheck:
      <<: *check
      test: [CMD, python, /compose/probe.py, "9402", /metrics]

  identity:
    <<: *process
    command: [pin-profile, identity]
    healthcheck:
      <<: *check
      test: [CMD, python, /compose/probe.py, "9403", /metrics]

  clock:
    <<: *process
    command: [pin-profile, clock]
    healthcheck:
      <<: *check
      test: [CMD, python, /compose/probe.py, "9404", /metrics]

  demo:
    <<: *command
    profiles: [demo]
    command: [python, /compose/demo.py, "http://web:8080"]
    # Upload links name 127.0.0.1:8080, as a browser needs. In this network that is `web` too.
    network_mode: service:web
    depends_on:
      web: {condition: service_healthy}
      worker: {condition: service_healthy}
      identity: {condition: service_healthy}

volumes:
  keys:
  postgres:
  kafka:
  s3:
