# Two replicas behind a proxy, two ClickHouse shards and PostgreSQL. See docs/scaling.md.
name: turnlog

x-shard: &shard
  image: clickhouse/clickhouse-server:26.7
  restart: unless-stopped
  environment:
    CLICKHOUSE_USER: turnlog
    CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it in .env}
  configs:
    - { source: cluster, target: /etc/clickhouse-server/config.d/cluster.xml }
  ulimits:
    nofile: 262144
  healthcheck:
    # By its own name: while the image sets itself up, it listens on loopback only.
    test: wget -q --spider http://$$(hostname):8123/ping
    interval: 5s
    start_period: 60s

services:
  proxy:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    configs:
      - { source: proxy, target: /etc/nginx/conf.d/default.conf }
    depends_on: [turnlog]

  turnlog:
    build: .
    command: [serve]
    restart: unless-stopped
    deploy: { replicas: 2 }
    read_only: true
    tmpfs: [/tmp]
    stop_grace_period: 30s
    environment:
      TURNLOG_HOST: 0.0.0.0
      TURNLOG_PUBLIC_URL: ${TURNLOG_PUBLIC_URL:-http://127.0.0.1:3000}
      TURNLOG_ADMIN_KEY: ${TURNLOG_ADMIN_KEY:?set it in .env}
      TURNLOG_INGEST_KEY: ${TURNLOG_INGEST_KEY:-}
      TURNLOG_OIDC_ISSUER: ${TURNLOG_OIDC_ISSUER:-}
      TURNLOG_OIDC_CLIENT_ID: ${TURNLOG_OIDC_CLIENT_ID:-}
      TURNLOG_OIDC_CLIENT_SECRET: ${TURNLOG_OIDC_CLIENT_SECRET:-}
      TURNLOG_OIDC_DOMAINS: ${TURNLOG_OIDC_DOMAINS:-}
      HTTPS_PROXY: ${HTTPS_PROXY:-}
      HTTP_PROXY: ${HTTP_PROXY:-}
      NO_PROXY: ${NO_PROXY:-}
      TURNLOG_CLICKHOUSE_URL: http://turnlog:${CLICKHOUSE_PASSWORD}@shard1:8123/turnlog
      TURNLOG_CLICKHOUSE_CLUSTER: turnlog
      TURNLOG_DATABASE_URL: postgresql://turnlog:${POSTGRES_PASSWORD}@postgres/turnlog
    depends_on:
      shard1: { condition: service_healthy }
      shard2: { condition: service_healthy }
      postgres: { condition: service_healthy }

  shard1:
    <<: *shard
    volumes: ["shard1:/var/lib/clickhouse"]

  shard2:
    <<: *shard
    volumes: ["shard2:/var/lib/clickhouse"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: turnlog
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U turnlog
      interval: 5s
      start_period: 60s

configs:
  cluster: { file: deploy/cluster.xml }
  proxy: { file: deploy/nginx.conf }

volumes:
  shard1:
  shard2:
  postgres:
