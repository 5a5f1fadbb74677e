# Two images, built from the root of the repository:
#
#     docker build -f deploy/docker/Dockerfile --target coordinator -t elomill-coordinator .
#     docker build -f deploy/docker/Dockerfile --target worker -t elomill-worker .

# Compiles Elomill and is the base of the worker, to which it brings Rust, GCC and make.
ARG RUST_IMAGE=rust:1.95-bookworm
# The base of the coordinator. Its C library must be no older than that of RUST_IMAGE.
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${RUST_IMAGE} AS build
# With "host", target/release/elomill is taken as it is, and nothing is compiled.
ARG BINARY=source
WORKDIR /source
COPY . .
RUN if [ "$BINARY" != host ]; then cargo build --release --config .cargo/optimised.toml --locked --bin elomill; fi \
    && install target/release/elomill /elomill \
    && rm -r target

FROM ${RUNTIME_IMAGE} AS coordinator
# For the repositories that forms name, and for webhooks over HTTPS.
ARG COORDINATOR_PACKAGES="ca-certificates git openssh-client"
RUN if [ -n "$COORDINATOR_PACKAGES" ]; then \
        apt-get update \
        && apt-get install -y --no-install-recommends $COORDINATOR_PACKAGES \
        && rm -r /var/lib/apt/lists/*; \
    fi
RUN useradd --uid 10001 --user-group --home-dir /var/lib/elomill elomill \
    && install -d -o elomill -g elomill -m 700 /var/lib/elomill /run/elomill
COPY --from=build /elomill /usr/local/bin/
ENV ELOMILL_DATA=/var/lib/elomill USER=admin
USER 10001:10001
VOLUME /var/lib/elomill
EXPOSE 8080
# It goes through the port to the database, with the data folder's token in case of `--private`.
# Without `--server`, the command would become a coordinator itself if none ran.
HEALTHCHECK --interval=10s --timeout=10s --start-period=1m \
    CMD ELOMILL_TOKEN="$(cat "$ELOMILL_DATA/local.token")" \
        elomill list --limit 1 --server http://127.0.0.1:8080
ENTRYPOINT ["elomill"]
CMD ["serve", "--listen", "0.0.0.0:8080"]

FROM ${RUST_IMAGE} AS worker
# The Debian packages that engines need beyond those of RUST_IMAGE. Without libclang-rt-dev, clang
# cannot link the instrumented program of a profile-guided build.
ARG WORKER_PACKAGES="clang cmake libclang-rt-dev lld llvm ninja-build"
RUN if [ -n "$WORKER_PACKAGES" ]; then \
        apt-get update \
        && apt-get install -y --no-install-recommends $WORKER_PACKAGES \
        && rm -r /var/lib/apt/lists/*; \
    fi
RUN useradd --uid 10001 --user-group --home-dir /var/lib/elomill elomill \
    && install -d -o elomill -g elomill -m 700 /var/lib/elomill /run/elomill
COPY --from=build /elomill /usr/local/bin/
# Crates that engines depend on are kept on the volume too.
ENV ELOMILL_DATA=/var/lib/elomill CARGO_HOME=/var/lib/elomill/cargo
USER 10001:10001
VOLUME /var/lib/elomill
ENTRYPOINT ["elomill"]
CMD ["worker"]
