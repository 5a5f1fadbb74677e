# A coordinator and any number of workers on one machine. See docs/deployment.md.
#
#     docker compose up --detach --scale worker=4
#     docker compose exec coordinator elomill token create --role developer --owner NAME

x-build: &build
  context: .
  dockerfile: deploy/docker/Dockerfile
  # Those that are not in the environment keep the Dockerfile's defaults. Compose 1 empties them.
  args: [RUST_IMAGE, RUNTIME_IMAGE, BINARY, COORDINATOR_PACKAGES, WORKER_PACKAGES]

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  coordinator:
    <<: *confined
    build:
      <<: *build
      target: coordinator
    restart: unless-stopped
    ports: ["${ELOMILL_PUBLISH:-127.0.0.1:8080}:8080"]
    volumes:
      - coordinator:/var/lib/elomill
      - token:/run/elomill
    tmpfs: [/tmp]
    # There is no default secret: the first start makes the workers' token.
    entrypoint: [sh, -ec]
    command:
      - |
        test -s /run/elomill/worker.token ||
          elomill token create --role worker --owner compose >/run/elomill/worker.token
        exec elomill serve --listen 0.0.0.0:8080 ${ELOMILL_SERVE_FLAGS:-}

  worker:
    <<: *confined
    build:
      <<: *build
      target: worker
    restart: unless-stopped
    depends_on:
      coordinator:
        condition: service_healthy
    # Reaps the processes that builds and engines leave behind.
    init: true
    # Long enough to finish a pair at 60+0.6. Pairs that are cut short are played elsewhere.
    stop_grace_period: 10m
    environment:
      ELOMILL_SERVER: http://coordinator:8080
    volumes:
      # The workers share one cache, so each engine is built once.
      - workers:/var/lib/elomill
      - token:/run/elomill:ro
    tmpfs: ["/tmp:exec"]
    entrypoint: [sh, -ec]
    command:
      - |
        export ELOMILL_TOKEN="$$(cat /run/elomill/worker.token)"
        exec elomill worker --concurrency ${ELOMILL_WORKER_CORES:-1}

volumes:
  coordinator:
  token:
  workers:
