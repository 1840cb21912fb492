# Two instances behind nginx, which share their results through Valkey.
name: tpu-partitioner

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-instance: &instance
  <<: *confined
  build: ../..
  environment:
    TPU_PARTITIONER_TOKEN: ${TPU_PARTITIONER_TOKEN:?set it to a token for the clients}
    TPU_PARTITIONER_CACHE_URL: valkey://valkey:6379
  cpus: 2
  # Two workers of 4 GiB, and 2.5 GiB for the server.
  mem_limit: 11g
  # More than TPU_PARTITIONER_DRAIN_SECONDS.
  stop_grace_period: 160s
  depends_on: [valkey]

services:
  first: *instance
  second: *instance

  nginx:
    <<: *confined
    image: nginx:1.31-alpine
    user: nginx
    entrypoint: [nginx, -p, /tmp, -e, stderr, -c, /config/nginx.conf]
    volumes:
      - ./nginx.conf:/config/nginx.conf:ro
      - ./listen.conf:/config/listen.conf:ro
      - ./instances.conf:/config/instances.conf:ro
    tmpfs: [/tmp]
    ports: ["127.0.0.1:8000:8000"]
    stop_grace_period: 160s
    depends_on:
      first: {condition: service_healthy}
      second: {condition: service_healthy}

  valkey:
    <<: *confined
    image: valkey/valkey:9.1-alpine
    user: valkey
    command: [valkey-server, /config/valkey.conf]
    volumes:
      - ./valkey.conf:/config/valkey.conf:ro
    mem_limit: 1536m
