# Put two secrets in deploy/.env, each from `openssl rand -hex 32`, and run `docker compose up` in this folder:
#   POSTGRES_PASSWORD=…
#   PERKWALLET_ROOT_KEY=…
name: perkwallet

services:
  perkwallet:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      PERKWALLET_DATABASE_URL: postgres://perkwallet:${POSTGRES_PASSWORD:?set it in .env}@postgres/perkwallet?sslmode=disable
      PERKWALLET_REDIS_URL: redis://redis:6379
      PERKWALLET_ROOT_KEY: ${PERKWALLET_ROOT_KEY:?set it in .env}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    # The defaults slow writes down once the ledgers are large. docs/operations.md says how to size these.
    command: [postgres, -c, shared_buffers=1GB, -c, max_wal_size=8GB]
    environment:
      POSTGRES_USER: perkwallet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first-start server listens on a socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, perkwallet]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    # Locks and rate limits need no disk, but a stream sink's entries do.
    command: [redis-server, --appendonly, "yes"]
    volumes:
      - redis:/data
    restart: unless-stopped

volumes:
  postgres:
  redis:
