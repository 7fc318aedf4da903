# Three JetStream nodes, each with a copy of every stream. For a new installation, or for a restore:
# docker compose -f docker-compose.yml -f docker-compose.cluster.yml up --detach

x-clustered: &clustered
  environment:
    AURA_NATS_URL: nats://nats:4222,nats://nats-2:4222,nats://nats-3:4222
    AURA_STREAM_REPLICAS: "3"

x-node: &node
  extends: {file: docker-compose.yml, service: nats}

services:
  nats:
    command: [--config, /etc/aura/nats-cluster.conf, --name, nats, --store_dir, /data, --http_port, "8222"]
    volumes: ["./infra/nats-cluster.conf:/etc/aura/nats-cluster.conf:ro"]

  nats-2:
    <<: *node
    command: [--config, /etc/aura/nats-cluster.conf, --name, nats-2, --store_dir, /data, --http_port, "8222"]
    ports: !override ["127.0.0.1:4223:4222"]
    volumes: ["./infra/nats-cluster.conf:/etc/aura/nats-cluster.conf:ro", "log-2:/data"]

  nats-3:
    <<: *node
    command: [--config, /etc/aura/nats-cluster.conf, --name, nats-3, --store_dir, /data, --http_port, "8222"]
    ports: !override ["127.0.0.1:4224:4222"]
    volumes: ["./infra/nats-cluster.conf:/etc/aura/nats-cluster.conf:ro", "log-3:/data"]

  provision:
    <<: *clustered
    depends_on:
      nats-2: {condition: service_healthy}
      nats-3: {condition: service_healthy}

  ingest: *clustered
  projector: *clustered
  tick-runner: *clustered
  authorizer: *clustered
  action-adapters: *clustered
  gateway: *clustered

volumes:
  log-2:
  log-3:
