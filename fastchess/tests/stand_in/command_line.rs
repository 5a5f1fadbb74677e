//! Command lines that play no game. The errors are Elomill's own.

use crate::rig::{Rig, found, loser, winner};

#[test]
fn a_mistake_is_refused_with_its_cause() {
    let rig = Rig::new(&[winner(), loser()]);
    rig.write("bad.epd", "8/8/8/8/8/8/8/8 w - -\n");
    rig.write("bad.pgn", "1. e4 e4 *\n");
    for (flags, cause) in [
        (
            "-round 3",
            "-round: there is no such flag; did you mean -rounds?",
        ),
        ("--compliance x", "--compliance: is not supported"),
        (
            "-log file=@log compress=true",
            "compress=true is not supported",
        ),
        ("-each ponder=true", "-each: ponder: there is no such key"),
        ("-each proto=xboard", "only uci"),
        (
            "-pgnout games.pgn",
            "\"games.pgn\" is not of the form key=value",
        ),
        ("-recover yes", "-recover: takes no value"),
        ("-rounds -1", "-rounds: cannot use \"-1\""),
        ("-games 4 -rounds 3", "-games must be 1 or 2"),
        ("-each tc=1e99", "1e99 is not a time"),
        ("-each tc=1 st=1", "engine 1: cannot have both tc and st"),
        ("-each nodes=0", "engine 1: needs a limit"),
        ("-each cmd=@none", "the engine A does not exist"),
        ("-concurrency 99999", "-force-concurrency"),
        (
            "-variant atomic",
            "\"atomic\" is not one of standard, fischerandom",
        ),
        (
            "-sprt elo0=5 elo1=0 alpha=0.05 beta=0.05",
            "-sprt: the bounds [5.00, 0.00] do not increase",
        ),
        ("-tb @", "found no Syzygy table"),
        ("-use-affinity 3-1", "holds no processor"),
        ("-pgnout file=@none/pgn", "cannot write to @none/pgn"),
        ("-pgnout file=@pgn match_line=(", "match_line=("),
        ("-config file=@bad.epd", "is not a saved tournament"),
        ("-openings file=@none.epd", "cannot read the book"),
        ("-openings file=@bad.epd", "a king is missing"),
        (
            "-openings file=@bad.pgn",
            "line 1: \"e4\" is not a legal move",
        ),
    ] {
        assert!(!rig.run(flags).says(cause).succeeded, "{flags}");
    }
    assert_eq!(rig.engines[0].starts(), 0);
}

#[test]
fn workers_find_the_version() {
    let out = Rig::new(&[]).run("--version").out;
    assert!(found(r"(\d+\.\d+(\.\d+)?)", &out).starts_with("1.8.2 "));
    assert_eq!(
        found(r"(?m)fastchess alpha [0-9.]+ [0-9]+-([0-9a-f]+)$", &out),
        "74deac23"
    );
}

#[test]
fn every_flag_of_the_help_is_known() {
    let rig = Rig::new(&[]);
    let flags = found(r"(?m)^  (-\S+)", &rig.run("-help").out);
    assert!(flags.split(' ').count() > 40);
    for flag in flags.split(' ') {
        assert!(!rig.run(flag).out.contains("no such flag"), "{flag}");
    }
}
