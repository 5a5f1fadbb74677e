#!/bin/sh
# For positions in which White mates with a1a8. It finds that in `Skill` searches out of 5, and
# with the option `Clumsy` its third move is illegal.
if [ "$1" = bench ]; then echo 7 nodes 1000 nps && exit; fi
skill=2 searches=0 clumsy=false
while read -r line; do
    case $line in
        uci)
            echo "option name Skill type spin default $skill min 0 max 5"
            echo "option name Clumsy type check default false"
            echo uciok
            ;;
        isready) echo readyok ;;
        "setoption name Skill value "*) skill=${line##* } ;;
        "setoption name Clumsy value "*) clumsy=${line##* } ;;
        position*moves*) move=h8g8 ;;
        position*)
            searches=$((searches + 1))
            if [ $((searches % 5)) -lt "$skill" ]; then move=a1a8; else move=a1a2; fi
            if $clumsy && [ $searches = 3 ]; then move=a1b8; fi
            ;;
        go*) echo "info depth 1 score cp $((searches * 10))" && echo "bestmove $move" ;;
        quit) exit ;;
    esac
done
