services:
  spillway:
    build:
      context: .
      args:
        SPILLWAY_BASE_PATH: ${SPILLWAY_BASE_PATH:-}
    environment:
      DATABASE_URL: postgres://spillway:${POSTGRES_PASSWORD:?choose one, of letters and digits}@postgres/queue
      SPILLWAY_URL: ${SPILLWAY_URL:-http://127.0.0.1:3000${SPILLWAY_BASE_PATH:-}}
      SPILLWAY_BEHIND_PROXY: ${SPILLWAY_BEHIND_PROXY:-false}
    ports:
      - 127.0.0.1:3000:3000
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 30s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: spillway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one, of letters and digits}
      POSTGRES_DB: queue
    # For producers and workers on this machine.
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on a socket.
      test: pg_isready --host 127.0.0.1 --username spillway --dbname queue
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
