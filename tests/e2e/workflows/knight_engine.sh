#!/bin/sh
# shellcheck disable=SC1091 # Each test writes the file that is read on `go`.
# A UCI engine that draws from the start position. It adds the content of its EvalFile to `loaded`.
[ $# = 0 ] || exit
while read -r line; do
    case $line in
    uci) printf 'option name EvalFile type string default none\nuciok\n' ;;
    isready) echo readyok ;;
    "setoption name EvalFile"*) cat "${line#* value }" >>"FOLDER/loaded" || exit ;;
    *" g1f3") move=g8f6 ;;
    *" g8f6") move=f3g1 ;;
    *" f3g1") move=f6g8 ;;
    position*) move=g1f3 ;;
    go*) . "FOLDER/on-go" && echo "bestmove $move" ;;
    esac
done
