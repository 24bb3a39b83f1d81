# Copy .env.example to .env, fill it in, and run `docker compose up -d --build`. See docs/operations.md.
name: protcensus

x-protcensus: &protcensus
  build: .
  init: true
  restart: unless-stopped
  volumes:
    - data:/data
  environment:
    PROTCENSUS_HOME: /data
    DATABASE_URL: postgres://protcensus@db:5432/protcensus
    # Apart from the URL, so that any character will do.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis:6379/0
    # These are passed on if .env sets them.
    SECRET_KEY:
    PROTCENSUS_PUBLIC_URL:
    PROTCENSUS_HOSTS:
    PROTCENSUS_PROXIES:
    PROTCENSUS_MAX_BYTES:
    PROTCENSUS_MAX_PROTEINS:
    PROTCENSUS_MAX_ARCHIVE_FILES:
    PROTCENSUS_LOG_LEVEL:
    PROTCENSUS_QUEUES:
    PROTCENSUS_S3_BUCKET:
    AWS_ENDPOINT_URL:
    AWS_DEFAULT_REGION:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    WEB_CONCURRENCY:
    GUNICORN_CMD_ARGS:
  depends_on:
    setup:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  setup:
    <<: *protcensus
    command: [protcensus, setup]
    restart: "no"
    depends_on:
      db:
        condition: service_healthy

  web:
    <<: *protcensus
    command: [protcensus, web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${PROTCENSUS_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      timeout: 10s
      start_period: 30s

  worker:
    <<: *protcensus
    command: [protcensus, worker]
    healthcheck:
      test: [CMD, protcensus, worker, --check]
      interval: 60s
      timeout: 20s
      start_period: 30s

  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: protcensus
      POSTGRES_DB: protcensus
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, protcensus]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    # Its messages only wake workers, so it keeps nothing.
    command: [redis-server, --save, "", --appendonly, "no"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  database:
