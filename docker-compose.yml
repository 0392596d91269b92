# Motlan on three NATS nodes, with an example shop: `docker compose up -d`. See docs/cluster.md.

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: json-file, options: {max-size: 20m, max-file: "5"}}

x-image: &image ${MOTLAN_IMAGE:-motlan:local}
x-config: &config ${MOTLAN_CONFIG:-./deploy/config}:/etc/motlan:ro
x-prepared: &prepared {prepare: {condition: service_completed_successfully}}
x-healthy: &healthy {condition: service_healthy}
x-probing: &probing {interval: 3s, timeout: 5s, retries: 5, start_period: 3m}

x-node: &node
  <<: *hardened
  image: ${NATS_IMAGE:-nats:2.15.3}
  command: [--config, /etc/nats/nats.conf]
  depends_on: *prepared
  healthcheck: {<<: *probing, test: [CMD, /run/probe/stack, probe, "8222/healthz"]}

x-service: &service
  <<: *hardened
  image: *image
  stop_grace_period: 2m # a writer finishes its calls
  depends_on: {watchdog: *healthy} # which creates the streams
  healthcheck: {<<: *probing, test: [CMD, /usr/bin/stack, probe, "8081/healthz"]}

services:
  # Generates what is secret, on the first start, and ends.
  prepare:
    <<: *hardened
    image: *image
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args:
        GO_IMAGE: ${GO_IMAGE:-golang:1.26}
        BASE_IMAGE: ${BASE_IMAGE:-alpine:3}
    entrypoint: [/usr/bin/stack, prepare]
    restart: "no"
    user: "0"
    cap_add: [CHOWN, DAC_OVERRIDE]
    network_mode: none
    volumes:
      - ${MOTLAN_CONFIG:-./deploy/config}:/etc/motlan
      - probe:/run/probe
      - nats-credentials:/credentials/nats
      - receiver-credentials:/credentials/receiver
      - classifier-credentials:/credentials/classifier
      - writer-credentials:/credentials/writer
      - watchdog-credentials:/credentials/watchdog
      - console-credentials:/credentials/console
      - admin-credentials:/credentials/admin
      - grafana-credentials:/credentials/grafana
      - prometheus-credentials:/credentials/prometheus

  nats-1:
    <<: *node
    environment: {NODE: nats-1}
    ports: ["127.0.0.1:${MOTLAN_NATS_PORT:-4222}:4222"]
    volumes: ["./deploy/nats:/etc/nats:ro", "nats-credentials:/run/motlan:ro", "probe:/run/probe:ro", "nats-1:/data"]
  nats-2:
    <<: *node
    environment: {NODE: nats-2}
    volumes: ["./deploy/nats:/etc/nats:ro", "nats-credentials:/run/motlan:ro", "probe:/run/probe:ro", "nats-2:/data"]
  nats-3:
    <<: *node
    environment: {NODE: nats-3}
    volumes: ["./deploy/nats:/etc/nats:ro", "nats-credentials:/run/motlan:ro", "probe:/run/probe:ro", "nats-3:/data"]

  # Each copy gets an unnamed volume of its own for data_dir, which holds nothing that cannot be rebuilt.
  receiver:
    <<: *service
    command: [serve, receiver, --admin, ":8081"]
    ports: ["127.0.0.1:${MOTLAN_HOOKS_PORT:-8080}:8080"]
    volumes: [*config, "receiver-credentials:/run/motlan:ro", /var/lib/motlan]
    healthcheck: {<<: *probing, test: [CMD, /usr/bin/stack, probe, "8080/readyz"]}
  classifier:
    <<: *service
    command: [serve, classifier, --admin, ":8081"]
    volumes: [*config, "classifier-credentials:/run/motlan:ro", /var/lib/motlan]
  writer:
    <<: *service
    command: [serve, writer, --admin, ":8081"]
    volumes: [*config, "writer-credentials:/run/motlan:ro", /var/lib/motlan]
  watchdog:
    <<: *service
    command: [serve, watchdog, --admin, ":8081"]
    depends_on: {nats-1: *healthy, nats-2: *healthy, nats-3: *healthy}
    volumes: [*config, "watchdog-credentials:/run/motlan:ro", /var/lib/motlan]
  console:
    <<: *service
    command: [serve, console, --admin, ":8081"]
    ports: ["127.0.0.1:${MOTLAN_CONSOLE_PORT:-8081}:8081"]
    volumes: [*config, "console-credentials:/run/motlan:ro", "console:/var/lib/motlan"]

  # Where the example shop writes. Remove it when you have shops of your own.
  warehouse:
    <<: *hardened
    image: *image
    entrypoint: [/usr/bin/stack, warehouse]
    depends_on: *prepared
    healthcheck: {<<: *probing, test: [CMD, /usr/bin/stack, probe, "8080/healthz"]}

  # For `docker compose run --rm -T admin backup -` and `restore -`.
  admin:
    <<: *hardened
    profiles: [admin]
    image: *image
    command: [check]
    restart: "no"
    logging: {driver: none} # or Docker would keep a copy of each backup
    depends_on: {nats-1: *healthy, nats-2: *healthy, nats-3: *healthy}
    volumes: [*config, "admin-credentials:/run/motlan:ro", /var/lib/motlan]

  caddy:
    <<: *hardened
    profiles: [https]
    image: ${CADDY_IMAGE:-caddy:2}
    cap_add: [NET_BIND_SERVICE]
    environment: {MOTLAN_DOMAIN: "${MOTLAN_DOMAIN:-localhost}"}
    ports: ["80:80", "443:443"]
    depends_on: *prepared
    volumes: ["./deploy/caddy:/etc/caddy:ro", "probe:/run/probe:ro", "caddy:/data", /config]
    healthcheck: {<<: *probing, test: [CMD, /run/probe/stack, probe, "2019/config/"]}

  prometheus:
    <<: *hardened
    profiles: [monitoring]
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    depends_on: *prepared
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus-credentials:/run/motlan:ro", "probe:/run/probe:ro", "prometheus:/prometheus"]
    healthcheck: {<<: *probing, test: [CMD, /run/probe/stack, probe, "9090/-/ready"]}

  grafana:
    <<: *hardened
    profiles: [monitoring]
    image: ${GRAFANA_IMAGE:-grafana/grafana:12.1.0}
    environment: {GF_SECURITY_ADMIN_PASSWORD__FILE: /run/motlan/password}
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    depends_on: *prepared
    tmpfs: [/tmp]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/var/lib/grafana/dashboards:ro
      - grafana-credentials:/run/motlan:ro
      - probe:/run/probe:ro
      - grafana:/var/lib/grafana
    healthcheck: {<<: *probing, test: [CMD, /run/probe/stack, probe, "3000/api/health"]}

volumes:
  nats-1:
  nats-2:
  nats-3:
  console:
  caddy:
  prometheus:
  grafana:
  probe:
  nats-credentials:
  receiver-credentials:
  classifier-credentials:
  writer-credentials:
  watchdog-credentials:
  console-credentials:
  admin-credentials:
  grafana-credentials:
  prometheus-credentials:
