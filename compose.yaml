# Two servers and a worker on PostgreSQL. Set POSTGRES_PASSWORD (letters and digits) and
# ESPALIER_ADMIN_KEY, then run: docker compose up --build
x-espalier: &espalier
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    DATABASE_URL: postgresql://postgres:${POSTGRES_PASSWORD:?}@postgres/postgres
    ESPALIER_ADMIN_KEY: ${ESPALIER_ADMIN_KEY:?}
  depends_on:
    postgres:
      condition: service_healthy

# Two services with a port each. Replicas of one service would race for the ports of a range.
services:
  server-1: &server
    <<: *espalier
    ports: ["127.0.0.1:4000:4000"]
    healthcheck:
      test:
        [
          CMD,
          node,
          -e,
          "fetch('http://127.0.0.1:4000/readyz').then((r) => process.exit(r.ok ? 0 : 1))",
        ]
      interval: 10s
      start_period: 2m
  server-2:
    <<: *server
    ports: ["127.0.0.1:4001:4000"]
  worker:
    <<: *espalier
    command: [worker]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres]
      interval: 2s
      retries: 30

volumes:
  postgres:
