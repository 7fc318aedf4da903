# docker compose up --detach --scale tick-runner=3
# docs/operations.md has the rest.
name: aura

x-addresses: &addresses
  AURA_NATS_URL: nats://nats:4222
  AURA_POSTGRES_URL: postgresql://postgres:5432/aura
  AURA_HEALTH_PORT: "8421"
  AURA_READ_SECONDS: ${AURA_READ_SECONDS:-}
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}

x-model: &model
  AURA_MODEL: ${AURA_MODEL:-none}
  AURA_MODEL_URL: ${AURA_MODEL_URL:-}
  AURA_MODEL_KEY: ${AURA_MODEL_KEY:-}
  AURA_MODEL_KEY_FILE: ${AURA_MODEL_KEY_FILE:-}
  AURA_MODEL_PROFILE: ${AURA_MODEL_PROFILE:-}
  AURA_MODEL_CONTEXT_TOKENS: ${AURA_MODEL_CONTEXT_TOKENS:-}
  AURA_MODEL_TIMEOUT_SECONDS: ${AURA_MODEL_TIMEOUT_SECONDS:-}
  AURA_MODEL_CONCURRENCY: ${AURA_MODEL_CONCURRENCY:-}
  AURA_READING_CONCURRENCY: ${AURA_READING_CONCURRENCY:-}
  AURA_REASONING_EFFORT: ${AURA_REASONING_EFFORT:-}
  AURA_VIEW_TOKENS: ${AURA_VIEW_TOKENS:-}
  AURA_REPLY_TOKENS: ${AURA_REPLY_TOKENS:-}
  AURA_MAX_REPLY_TOKENS: ${AURA_MAX_REPLY_TOKENS:-}

x-search: &search
  AURA_EMBEDDER: ${AURA_EMBEDDER:-local}
  AURA_EMBEDDER_URL: ${AURA_EMBEDDER_URL:-}
  AURA_EMBEDDER_KEY: ${AURA_EMBEDDER_KEY:-}
  AURA_EMBEDDER_KEY_FILE: ${AURA_EMBEDDER_KEY_FILE:-}
  AURA_EMBEDDER_QUERY_PREFIX: ${AURA_EMBEDDER_QUERY_PREFIX:-}
  AURA_EMBEDDER_TEXT_PREFIX: ${AURA_EMBEDDER_TEXT_PREFIX:-}
  AURA_RERANKER: ${AURA_RERANKER:-none}
  AURA_CACHE: /cache

x-image: &image
  image: aura-cortex
  pull_policy: never

# No service has a fixed name, port or disk of its own, so each can be scaled.
x-service: &service
  <<: *image
  restart: unless-stopped
  read_only: true
  depends_on:
    provision: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, aura, healthy]
    interval: 15s
    timeout: 10s
    start_period: 30s

services:
  init:
    <<: *image
    build: .
    pull_policy: build
    command: [init, /secrets]
    volumes:
      - root-secrets:/secrets/root
      - nats-secrets:/secrets/nats
      - postgres-secrets:/secrets/postgres
      - ingest-secrets:/secrets/ingest
      - projector-secrets:/secrets/projector
      - tick-runner-secrets:/secrets/tick-runner
      - authorizer-secrets:/secrets/authorizer
      - action-adapters-secrets:/secrets/action-adapters
      - gateway-secrets:/secrets/gateway

  nats:
    image: nats:2.15-alpine
    restart: unless-stopped
    command: [--config, /etc/aura/nats.conf, --store_dir, /data, --http_port, "8222"]
    depends_on:
      init: {condition: service_completed_successfully}
    ports: ["127.0.0.1:4222:4222"]
    volumes:
      - ./infra/nats.conf:/etc/aura/nats.conf:ro
      - nats-secrets:/etc/aura/secrets:ro
      - log:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      start_period: 60s

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    # A logged statement could quote content, which an erasure would not reach.
    command: [postgres, -c, max_connections=300, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    shm_size: 256mb
    depends_on:
      init: {condition: service_completed_successfully}
    environment:
      POSTGRES_USER: aura
      POSTGRES_DB: aura
      POSTGRES_PASSWORD_FILE: /secrets/password
      POSTGRES_INITDB_ARGS: --locale=C.UTF-8 --encoding=UTF8
    volumes:
      - postgres-secrets:/secrets:ro
      - projections:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, aura]
      interval: 5s
      start_period: 60s

  provision:
    <<: *image
    command: [provision]
    depends_on:
      nats: {condition: service_healthy}
      postgres: {condition: service_healthy}
    environment:
      <<: *addresses
      AURA_SECRETS: /secrets/root/secrets.json
    volumes: ["root-secrets:/secrets/root:ro"]

  ingest:
    <<: *service
    command: [serve, ingest]
    environment:
      <<: *addresses
      AURA_SECRETS: /secrets/ingest/secrets.json
    volumes: ["ingest-secrets:/secrets/ingest:ro"]

  projector:
    <<: *service
    command: [serve, projector]
    environment:
      <<: [*addresses, *search]
      AURA_SECRETS: /secrets/projector/secrets.json
    volumes: ["projector-secrets:/secrets/projector:ro", "models:/cache"]

  tick-runner:
    <<: *service
    command: [serve, tick-runner]
    environment:
      <<: [*addresses, *search, *model]
      AURA_SECRETS: /secrets/tick-runner/secrets.json
    volumes: ["tick-runner-secrets:/secrets/tick-runner:ro", "models:/cache"]

  authorizer:
    <<: *service
    command: [serve, authorizer]
    environment:
      <<: *addresses
      AURA_SECRETS: /secrets/authorizer/secrets.json
    volumes: ["authorizer-secrets:/secrets/authorizer:ro"]

  action-adapters:
    <<: *service
    command: [serve, action-adapters]
    environment:
      <<: *addresses
      AURA_SECRETS: /secrets/action-adapters/secrets.json
    # AURA_SECRET_<NAME>=… for each secret that an operation names.
    env_file: [{path: secrets.env, required: false}]
    volumes: ["action-adapters-secrets:/secrets/action-adapters:ro"]

  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: [*addresses, *search, *model]
      AURA_SECRETS: /secrets/gateway/secrets.json
      AURA_HOST: 0.0.0.0
      AURA_RATE_LIMIT: ${AURA_RATE_LIMIT:-}
      AURA_MCP_ORIGINS: ${AURA_MCP_ORIGINS:-}
      AURA_PUBLIC_URL: ${AURA_PUBLIC_URL:-}
    # AURA_SECRET_<NAME>=… for the passwords of mailboxes and notices.
    env_file: [{path: gateway.env, required: false}]
    volumes: ["gateway-secrets:/secrets/gateway:ro", "models:/cache", "/tmp"]  # uploads wait in /tmp
    # For several replicas, give a range: AURA_GATEWAY_PORTS=8420-8429.
    ports: ["127.0.0.1:${AURA_GATEWAY_PORTS:-8420}:8420"]

volumes:
  log:
  projections:
  models:
  root-secrets:
  nats-secrets:
  postgres-secrets:
  ingest-secrets:
  projector-secrets:
  tick-runner-secrets:
  authorizer-secrets:
  action-adapters-secrets:
  gateway-secrets:
