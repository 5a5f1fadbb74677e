#!/bin/bash
# Records a data folder of this version, and what the API says of it, for later versions to open.
# Run it once for each release that changes a stored format, and never change an older record.
#
#     tests/stored/record.sh target/release/elomill    # needs curl and jq
set -euo pipefail

program=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
record=$here/$("$program" --version | cut -d' ' -f2)
mkdir "$record"
# shellcheck source=deploy/checks.sh
. "$here/../../deploy/checks.sh"
scratch=$(mktemp -d)
trap 'end_jobs; rm -r "$scratch"' EXIT
cd "$scratch"

elomill() { "$program" "$@"; }
api() { curl -fsS -H "Authorization: Bearer $ELOMILL_TOKEN" "${@:2}" "$url/api/v1$1"; }
start_worker() {
    "$program" worker --token "$worker_token" --data "$scratch/worker" --name laptop --concurrency 1 \
        --no-sandbox 2>"$scratch/worker.log" &
    worker=$!
}

"$program" serve --data data --listen 127.0.0.1:0 --audit-share 0 >serve.log 2>&1 &
server=$!
until invitation=$(grep -o 'http://[^ ]*/join/[^ ]*' serve.log); do sleep 0.1; done
url=${invitation%/join/*}
curl -fsS -o /dev/null -d 'name=admin&password=correct+horse' "$invitation"
worker_token=$(elomill token create --data data --role worker --owner volunteer)
ELOMILL_TOKEN=$(elomill token create --data data --role admin --owner admin)
export ELOMILL_SERVER=$url ELOMILL_TOKEN
start_worker

"$(git --exec-path)/git-daemon" --export-all --base-path="$scratch" --listen=127.0.0.1 --port=19418 &
git init -qb main mater && cd mater
cp "$here/engine.sh" .
# shellcheck disable=SC2016 # It is make's variable.
printf 'all:\n\tinstall engine.sh $(EXE)\n' >Makefile
printf '7k/8/6K1/8/8/8/%s/R7 w - - 0 1\n' 1P6 2P5 3P4 4P3 >book.epd
printf 'book = "book.epd"\ntc = "600+0"\nmax-moves = 1\nseed = 1\n' >elomill.toml
git add . && git -c user.name=test -c user.email=test@example.org commit -qm 'Mate in one' -m 'Bench: 7'
echo 'Skill, int, 2, 0, 5, 1, 0.05' >../params.txt

sides=(--dev main --base main)
elomill test "${sides[@]}" --dev-option Skill=4 --sprt 0,100 --name 'Mate "more" often'
elomill test "${sides[@]}" --dev-option Clumsy=true --games 12 --name Clumsy
elomill tune --dev main --params ../params.txt --iterations 10
elomill datagen --dev main --random-plies 0 --games 4
elomill gauntlet 'main Skill=1' 'main Skill=5' --dev main --games 6
end_jobs $worker
elomill test "${sides[@]}" --games 4 --name Unplayed --detach
elomill stop 8
start_worker
elomill tournament Skill=1 'Skill=5 env=MODE=bold extra-file=book.epd' --dev main --games 4 \
    --book-order sequential --pgn-extras nodes --resign 'movecount=3 score=600 twosided=false'
printf 'Skill, int, 2, 0, 5\nClumsy, check, true\n' >../choices.txt
elomill tune --dev main --params ../choices.txt --method genetic --population 4 --iterations 64
head -1 ../choices.txt >../ranges.txt
elomill tune --dev main --params ../ranges.txt --spsa-alpha 0.7 --iterations 60
elomill speed "${sides[@]}" --seconds 1
end_jobs $worker

api /engines -d '{"name": "mater", "url": "git://127.0.0.1:19418/mater"}'
api /books/ -T book.epd
api /webhooks -d "{\"url\": \"$url/hook\", \"format\": \"json\"}"

api /engines/mater -X PATCH -d '{"settings": "tc = \"60+0\""}'
elomill edit 1 --notes 'Worth keeping'
elomill delete 9

# An import needs the data folder to itself. With no books and engines, it names no other host.
mkdir -p ../old/Config && echo '{}' >../old/Config/config.json
cp -R "$here"/../openbench/present/{db.sqlite3,Media} ../old
end_jobs $server
elomill import ../old --data ../data
"$program" serve --data ../data --listen "${url#http://}" >../serve.log 2>&1 &
until api /fleet >/dev/null 2>&1; do sleep 0.1; done

paths=(/tests/{1,2,3,4,6,7,8,10,11,12,13,16,19,31} /series/{5,9} /tests/1/checkpoints /tests/2/pairs/2 /tests/3/waypoints
    /contributors /engines /books /webhooks /accounts /tokens)
for path in "${paths[@]}"; do
    api "$path" | jq --arg path "$path" '{($path): .}'
done | jq -s --arg admin "$ELOMILL_TOKEN" --arg worker "$worker_token" \
    '{tokens: {admin: $admin, worker: $worker}, answers: add}' >"$record/expected.json"
elomill pgn 2 >"$record/2.pgn"
elomill export 4 --keep-mates >"$record/4.txt"
elomill backup --data ../data "$record/data"
rm -f "$record/data/local.token"
