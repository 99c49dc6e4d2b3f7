# A contest behind Caddy, which fetches its certificate: ARENA_HOST=uno.example.org docker compose up --detach
services:
  arena:
    image: localhost/uno-arena
    build:
      context: .
      dockerfile: Containerfile
    command: [serve, --host, 0.0.0.0, --url, "https://${ARENA_HOST:?Set it to the host name}", --proxy, 172.29.213.0/24]
    volumes: ["contest:/contest"]
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    healthcheck:
      test: python3 -c "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"
      interval: 30s
      timeout: 20s
      start_period: 2m
    stop_grace_period: 1m # to store the games that are finished
    restart: unless-stopped

  caddy:
    image: docker.io/library/caddy:2
    command: [caddy, reverse-proxy, --from, "${ARENA_HOST}", --to, "arena:8000"]
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]
    restart: unless-stopped

networks:
  default:
    ipam:
      config: [{subnet: 172.29.213.0/24}] # from which the server believes X-Forwarded-For

volumes:
  contest:
  certificates:
