# Raíz with PostgreSQL, behind a proxy that gets its own HTTPS certificate. See docs/operating.md.
services:
  raiz:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 140s # Turns under way are finished first.
    env_file: .env
    environment:
      RAIZ_DATA_DIR: /data
      RAIZ_PUBLIC_URL: https://${RAIZ_DOMAIN:?Set RAIZ_DOMAIN in .env}
      DATABASE_URL: postgres://raiz:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@database/raiz
      FORWARDED_ALLOW_IPS: "*" # No port is published, so only the proxy can say who is calling.
    volumes:
      - data:/data
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: raiz
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username raiz
      interval: 5s
      retries: 12

  proxy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${RAIZ_DOMAIN} --to raiz:8000
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - certificates:/data

volumes:
  certificates:
  data:
  database:
