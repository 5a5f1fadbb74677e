#!/bin/sh
# A real engine whose strength is one number: it searches to the depth of its option `Depth`.
depth=DEFAULT_DEPTH
case "$1" in
    bench) echo "$depth nodes 1000000 nps" && exit ;;
    genfens*) exec REAL_ENGINE "$@" ;;
esac
exec 3>&1
while read -r line; do
    case "$line" in
        uci) echo "option name Depth type spin default $depth min 1 max 9" >&3 && echo uci ;;
        "setoption name Depth value "*) depth=${line##* } ;;
        go*) echo "go depth $depth" ;;
        quit) break ;;
        *) echo "$line" ;;
    esac
done | REAL_ENGINE
