# A server, two workers and Postgres. The two secrets have no default: docs/installing.md shows how to make them.
name: palanca

x-palanca: &palanca
  build: .
  restart: unless-stopped
  init: true
  # Longer than the 30 s for which a process finishes its work in flight.
  stop_grace_period: 40s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["cache:/cache"]
  # Any other setting goes in this file too.
  env_file: .env
  environment:
    PALANCA_DATABASE_URL: postgres://palanca@postgres:5432/palanca
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    PALANCA_MASTER_KEY: ${PALANCA_MASTER_KEY:?set it in .env, to 32 or more random characters, and keep a copy}
    PALANCA_URL: ${PALANCA_URL:-http://127.0.0.1:7420}
  depends_on:
    postgres: { condition: service_healthy }

services:
  server:
    <<: *palanca
    # Only this machine can reach it. Put a proxy with TLS in front for others.
    ports: ["127.0.0.1:7420:7420"]

  worker:
    <<: *palanca
    command: [worker]
    deploy: { replicas: 2 }
    # A worker answers no requests.
    healthcheck: { disable: true }

  postgres:
    image: postgres:17
    # A busy process of Palanca holds about 25 connections, so the default of 100 leaves no room for more workers.
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    environment:
      POSTGRES_USER: palanca
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    healthcheck:
      # Over TCP: while it sets itself up, it answers on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, palanca]
      interval: 2s
      retries: 30

volumes:
  cache:
  postgres:
