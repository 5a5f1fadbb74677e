# shellcheck shell=bash
# What the deployment tests share. They set `elomill` to the command, `repository` to its source,
# `scratch` to a temporary folder, and ELOMILL_SERVER and ELOMILL_TOKEN. Needs jq.
# shellcheck disable=SC2154

# A wait that only a broken deployment exhausts, however busy the machine is.
readonly PATIENCE_SECONDS=900

say() {
    echo "== $*"
}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Ends these background jobs of the script, or else all of them, and waits for them. It takes the
# ids from the shell's own list, so it can signal neither a group nor someone else's process.
# shellcheck disable=SC2120 # The ids are optional.
end_jobs() {
    local id
    for id in $(jobs -pr); do
        if (($# == 0)) || [[ " $* " == *" $id "* ]]; then
            kill "$id" || true
        fi
    done
    wait "$@"
}

# Usage: wait_until DESCRIPTION COMMAND...
wait_until() {
    local deadline=$((SECONDS + PATIENCE_SECONDS))
    say "waiting until $1"
    until "${@:2}" >/dev/null; do
        ((SECONDS < deadline)) || fail "gave up waiting until $1"
        sleep 0.5
    done
}

# Submits the example test as test 1, at fixed nodes so that a busy machine cannot change its games.
submit_example() {
    (cd "$repository" && "$elomill" test examples/first-test.toml --nodes 500 --hash 1 --seed 1 --detach "$@")
}

# Applies a jq filter to test 1, and fails if that gives false or null.
ask() {
    "$elomill" show 1 --json | jq --exit-status "$@"
}

has_ended() {
    ask '.state != "pending" and .state != "running"'
}

# The test must have passed, and its games, read back from PGN, must add up to its counts.
check_verdict() {
    local counts='[.games, .wins, .draws, .losses, .pentanomial]' stored replayed
    ask '.state == "passed"' >/dev/null || fail "the test did not pass: $("$elomill" show 1)"
    "$elomill" pgn 1 >"$scratch/games.pgn"
    stored=$(ask --compact-output "$counts")
    replayed=$("$elomill" stats --pgn "$scratch/games.pgn" --json | jq --compact-output "$counts")
    [[ $stored == "$replayed" ]] || fail "the test counts $stored, but its games add up to $replayed"
    [[ -z $(grep '^\[Round ' "$scratch/games.pgn" | sort | uniq --repeated) ]] || fail "a game was counted twice"
    say "passed; games, wins, draws, losses and pairs are $stored in both the test and its PGN"
}
