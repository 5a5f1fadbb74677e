#!/bin/sh
# A real engine whose strength is one number: it searches to the depth of its option `Depth`.
depth=DEFAULT_DEPTH
case "$1" in
    bench) echo "$depth nodes 1000000 nps" && exit ;;
    genfens*) exec REAL_ENGINE "$@" ;;
esac
exec RELAY "$depth" REAL_ENGINE
