//! Many games at once, of which the lost ones take longer.

use std::fmt::Write;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::Workspace;

/// It mates in one in half of the openings, which its name picks. If it is given a `Delay`, a mate
/// takes that long.
const ENGINE: &str = r#"#!/bin/sh
while read -r command rest; do
    case $command in
        uci) echo option name Delay type string default 0; echo uciok ;;
        setoption) delay=${rest##* } ;;
        isready) echo readyok ;;
        position) position=$rest ;;
        go) case $position:$(echo "${0##*/} $position" | cksum) in
                *moves*) echo bestmove h8g8 ;;
                *[0-4]\ [0-9][0-9]) sleep "${delay:-0}"; echo bestmove a1a8 ;;
                *) echo bestmove a1a2 ;;
            esac ;;
        quit) exit ;;
    esac
done
"#;

#[test]
fn slow_losses_give_the_verdict_and_counts_of_one_game_at_a_time() {
    let workspace = Workspace::new();
    for name in ["dev", "base"] {
        let engine = workspace.write(name, ENGINE);
        fs::set_permissions(engine, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let pawn = |file: u8| format!("{file}P{}", 7 - file);
    let mut book = String::new();
    for files in 0..6 * 6 * 6 {
        let [a, b, c] = [files % 6, files / 6 % 6, files / 36].map(|file| pawn(file + 1));
        writeln!(book, "7k/8/6K1/8/{a}/{b}/{c}/R7 w - - 0 1").unwrap();
    }
    workspace.write("book.epd", book);

    let play = |flags| {
        let terms = "--book book.epd --depth 1 --max-moves 1 --sprt 0,60 --seed 1 --json";
        let line = format!("test --dev-cmd ./dev --base-cmd ./base {terms} {flags}");
        let test = workspace.run(&line).json();
        ["state", "pentanomial", "llr"].map(|key| test[key].clone())
    };
    let one_at_a_time = play("--concurrency 1");
    assert_eq!(one_at_a_time[0], "failed");
    assert_eq!(
        play("--concurrency 96 --base-option Delay=0.3"),
        one_at_a_time
    );
}
