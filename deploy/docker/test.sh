#!/bin/bash
# Runs docker-compose.yml to a verdict with three workers. On the way it stops one, cuts another off
# the network, and leaves that one to finish. It removes all that it made, except the stand-ins.
#
#     deploy/docker/test.sh                 compiles Elomill in the image
#     BINARY=host deploy/docker/test.sh     takes target/release/elomill
#
# Unless RUST_IMAGE and RUNTIME_IMAGE are set, the base images are those of make-stand-ins.sh.
set -euo pipefail

repository=$(cd "$(dirname "$0")/../.." && pwd)
cd "$repository"
# shellcheck source=deploy/checks.sh
. deploy/checks.sh

scratch=$(mktemp -d)
elomill=$scratch/elomill
export COMPOSE_PROJECT_NAME=elomill-test-$$
# Any free port on loopback.
export ELOMILL_PUBLISH=127.0.0.1:
export ELOMILL_SERVE_FLAGS=--private
network=${COMPOSE_PROJECT_NAME}_default

compose() {
    if docker compose version >/dev/null 2>&1; then
        docker compose "$@"
    else
        docker-compose "$@"
    fi
}

clean_up() {
    (($? == 0)) || compose logs --tail 30
    compose down --timeout 5 --volumes --rmi local
    rm -r "$scratch"
}
trap clean_up EXIT

# A worker is named after its container's host name, which is the start of the container's id.
games_of() {
    ask "[.workers[] | select(.name == \"${1:0:12}\") | 2 * (.pentanomial | add)] | add // 0"
}

has_played() {
    (($(games_of "$1") > 0))
}

# Counts the games that wait behind a missing pair too. They are all that grows while a worker is cut off.
games_reported() {
    ask '.games + 2 * .activity.waiting_pairs'
}

has_reported_over() {
    (($(games_reported) > $1))
}

is_healthy() {
    [[ $(docker inspect --format '{{.State.Health.Status}}' "$(compose ps --quiet coordinator)") == healthy ]]
}

find_coordinator() {
    wait_until "the coordinator is healthy" is_healthy
    ELOMILL_SERVER=http://$(compose port coordinator 8080)
    export ELOMILL_SERVER
}

drain() {
    docker stop "$1" >/dev/null
    [[ $(docker inspect --format '{{.State.ExitCode}}' "$1") == 0 ]] || fail "a worker did not drain"
}

# Plays test 2 with an engine that clang builds twice, the second time guided by its bench.
check_guided_build() {
    local engine=$scratch/guided
    git init --quiet --initial-branch main "$engine"
    cp tests/e2e/local/toy_engine.c "$engine"
    echo '#define NODES 7' >"$engine/nodes.h"
    echo 'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -' >"$scratch/start.epd"
    cat >"$engine/Makefile" <<'MAKE'
all:
	clang -O2 -fprofile-instr-generate toy_engine.c -o instrumented
	./instrumented bench
	llvm-profdata merge -o bench.profdata default.profraw
	clang -O2 -flto -fuse-ld=lld -fprofile-instr-use=bench.profdata toy_engine.c -o $(EXE)
MAKE
    git -C "$engine" add .
    git -C "$engine" -c user.name=test -c user.email=test@example.org commit --quiet -m 'Bench: 7'
    "$elomill" test --repo "$engine" --dev main --base main --book "$scratch/start.epd" --depth 1 \
        --games 2 --json | jq --exit-status '.draws == 2' >/dev/null || fail "the guided build did not play"
}

if [[ -z ${RUST_IMAGE:-} || -z ${RUNTIME_IMAGE:-} ]]; then
    say "making stand-ins for the base images"
    deploy/docker/make-stand-ins.sh
    export RUST_IMAGE=elomill-stand-in:rust RUNTIME_IMAGE=elomill-stand-in:debian
fi

# Compose 1 would pass these as empty, in place of the Dockerfile's defaults.
for name in COORDINATOR_PACKAGES WORKER_PACKAGES; do
    export "$name=${!name-$(sed -n "s/^ARG $name=\"\(.*\)\"/\1/p" deploy/docker/Dockerfile)}"
done

say "starting a coordinator and three workers"
compose up --build --detach --scale worker=3
find_coordinator
docker cp "$(compose ps --quiet coordinator):/usr/local/bin/elomill" "$elomill"
ELOMILL_TOKEN=$(compose exec -T coordinator elomill token create --role developer)
export ELOMILL_TOKEN
[[ $(ELOMILL_TOKEN='' "$elomill" list 2>&1) == *token* ]] || fail "the coordinator is not private"
mapfile -t workers < <(compose ps --quiet worker)
stopped=${workers[0]} cut_off=${workers[1]} steady=${workers[2]}

# Bounds this close need about a thousand games, which leaves time for the faults.
submit_example --sprt 0,2
for worker in "${workers[@]}"; do
    wait_until "${worker:0:12} has played" has_played "$worker"
done

say "cutting ${cut_off:0:12} off the network, and stopping ${stopped:0:12}"
docker network disconnect "$network" "$cut_off"
drain "$stopped"
games_when_cut=$(games_of "$cut_off")
wait_until "the third worker has gone on alone" has_reported_over $(($(games_reported) + 20))
drain "$steady"
[[ $(games_of "$cut_off") == "$games_when_cut" ]] || fail "a worker reported with no network"
! has_ended >/dev/null || fail "the test ended before the faults had an effect"

say "connecting ${cut_off:0:12} again, as the only worker"
docker network connect "$network" "$cut_off"
wait_until "the test has ended" has_ended
check_verdict

say "building an engine with clang's profile-guided optimisation"
check_guided_build

say "replacing the containers, but not the volumes"
result=$(ask --compact-output '[.state, .pentanomial]')
compose down
compose up --detach coordinator
find_coordinator
[[ $(ask --compact-output '[.state, .pentanomial]') == "$result" ]] || fail "the result did not survive"
"$elomill" show 1
say "all is well"
