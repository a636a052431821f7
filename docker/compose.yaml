# Copy example.env to .env, fill it in, then: docker compose up -d --build
name: consensus-grading

x-site: &site
  image: consensus-grading
  pull_policy: never
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    PEER_REVIEW_URL: ${PEER_REVIEW_URL:?Set the site's https address in .env}
    PEER_REVIEW_SECRET_KEY: ${PEER_REVIEW_SECRET_KEY:?Set a secret key in .env}
    DATABASE_URL: postgres://grading:${POSTGRES_PASSWORD:?Set a password in .env}@postgres/grading
    CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?Set a password in .env}@redis/0
  volumes:
    - site:/data

x-background: &background
  <<: *site
  # The web service migrates the database.
  depends_on:
    web: { condition: service_healthy }
  healthcheck:
    test: [CMD, peer-review, check_health]
    interval: 2m
    timeout: 1m

services:
  web:
    <<: *site
    build: { context: .., dockerfile: docker/Dockerfile }
    command: [peer-review, serve, --web-only, --host, 0.0.0.0, --port, "8000"]
    # Loopback only: your HTTPS proxy is the way in.
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 2m

  worker:
    <<: *background
    command: [peer-review, worker]
    deploy: { replicas: 2 }

  scheduler:
    <<: *background
    command: [peer-review, run_scheduler]

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    # For a solid-state disk. Compiling a query takes longer than any page's query does.
    command: [postgres, -c, random_page_cost=1.1, -c, jit=off]
    shm_size: 256mb
    environment:
      POSTGRES_USER: grading
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set a password in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, grading]
      interval: 5s
      retries: 20

  # It needs no volume: work to do is kept in the database, and lost messages are sent again.
  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?Set a password in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set a password in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

volumes:
  site:
  database:
