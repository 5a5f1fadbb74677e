//! Pairings, openings, and the lines that report them.

use crate::rig::{Rig, found, loser, winner};

/// A rig whose book has openings that are known by their move numbers, one of them twice.
fn with_book(engines: usize) -> Rig {
    let rig = Rig::new(&vec![winner(); engines]);
    let lines =
        [1, 2, 3, 4, 5, 6, 6].map(|number| format!("4k3/7p/8/8/8/8/7P/4K3 w - - 0 {number}\n"));
    rig.write("book.epd", &lines.concat());
    rig
}

fn openings(rig: &Rig) -> String {
    found(r#"FEN ".* (\d)""#, &rig.pgn())
}

#[test]
fn a_book_is_shuffled_then_rotated_and_wraps_around() {
    let rig = with_book(2);
    for (flags, expected) in [
        ("start=6 -rounds 4", "6 6 1 2"),
        ("order=random -srand 42 -rounds 9", "6 4 3 6 1 2 5 6 4"),
        (
            "order=random start=10 -srand 18446744073709551615 -rounds 4",
            "5 1 2 6",
        ),
    ] {
        rig.run(&format!(
            "-maxmoves 0 -games 1 -openings file=@book.epd {flags}"
        ));
        assert_eq!(openings(&rig), expected, "{flags}");
    }
}

#[test]
fn many_engines_meet_in_order() {
    let rig = with_book(4);
    for (flags, seats, rounds, books) in [
        (
            "-games 1 -rounds 1",
            "AB CA AD CB BD DC",
            "1 2 3 4 5 6",
            "1 1 1 1 1 1",
        ),
        (
            "-tournament gauntlet -rounds 1 -reverse",
            "BA AB CA AC DA AD",
            "1 1 2 2 3 3",
            "1 1 1 1 1 1",
        ),
        (
            "-tournament gauntlet -seeds 2 -games 1 -noswap",
            "AB AC AD BC BD AB AC AD BC BD",
            "1 2 3 4 5 6 7 8 9 10",
            "1 2 1 2 1 2 1 2 1 2",
        ),
    ] {
        let run = rig.run(&format!("-maxmoves 0 -openings file=@book.epd {flags}"));
        assert_eq!(
            found(r"Finished game \d+ \((.*)\)", &run.out).replace(" vs ", ""),
            seats
        );
        assert_eq!(found(r#"Round "(\d+)""#, &rig.pgn()), rounds);
        assert_eq!(openings(&rig), books);
    }
}

#[test]
fn a_saved_tournament_goes_on_where_it_ended() {
    let rig = with_book(2);
    rig.run("-maxmoves 0 -openings file=@book.epd -rounds 2");
    let run = rig.run("-config file=@saved -rounds 3");
    run.says("Started game 5 of 6 (A vs B)")
        .says("Games: 6, Wins: 0, Losses: 0, Draws: 6,");
    assert_eq!(openings(&rig), "1 1 2 2 3 3");
}

#[test]
fn the_block_that_fishtest_reads_follows_each_pair() {
    let rig = Rig::new(&[winner(), loser()]);
    let run = rig.run("-rounds 2 -ratinginterval 1 -crc32 pgn=true -each option.Hash=8");
    assert!(run.succeeded);
    run.says("Finished game 2 (B vs A): 0-1 {Black mates}\n-----")
        .says("---\nResults of A vs B (1 nodes, 1t, 8MB):\nElo: inf +/- ")
        .says("\nGames: 4, Wins: 4, Losses: 0, Draws: 0, Points: 4.0 (100.00 %)\nPtnml(0-2): [0, 0, 0, 0, 2], WL/DD")
        .says("---\nFinished match\nTotal Time: 00:0")
        .says(&format!("File @pgn has CRC32: {:#x}\nFinished game 4", crc32fast::hash(rig.read("pgn").as_bytes())));
    assert_eq!(found(r"Games: (\d+)", &run.out), "2 4");
}

#[test]
fn an_sprt_ends_the_match_in_both_formats() {
    let rig = Rig::new(&[loser(), winner()]);
    let sprt = "-rounds 50 -sprt elo0=0 elo1=200 alpha=0.05 beta=0.05";
    let run = rig.run(sprt);
    run.says("LLR: -2.99 (-101.7%) (-2.94, 2.94) [0.00, 200.00]\n")
        .says("\nSPRT ([0.00, 200.00]) completed - H0 was accepted\nFinished match");
    assert!(run.succeeded);
    rig.run(&format!("{sprt} -output format=cutechess"))
        .says("Score of A vs B: 0 - 1 - 0  [0.000] 1\n")
        .says("\nSPRT: llr -3.4")
        .says("%), lbound -2.94, ubound 2.94 - H0 was accepted\nTournament finished\n");
}

#[test]
fn many_engines_get_a_table() {
    let run = with_book(3).run("-maxmoves 0 -rounds 1 -concurrency 3 -force-concurrency");
    run.says("Rank Name                             Elo        +/-       nElo        +/-      Games      Score       Draw           Ptnml(0-2)\n")
        .says("\n   1 A                              -0.00       0.00 ")
        .says("nan          4      50.0%     100.0%      [0, 0, 2, 0, 0]\n");
}

/// fastchess credits the first game of each pair to the wrong engine.
#[test]
fn pairs_without_a_swap_count_for_the_engine_that_won() {
    let run = Rig::new(&[winner(), loser()]).run("-rounds 1 -noswap");
    run.says("Games: 2, Wins: 2, Losses: 0");
}
