//! Results from the PGN of other runners.

use elomill_arena::{PgnError, PgnResults, read_results};

use crate::support::{assert_says, file, gzip};

/// Games from rows of `round white black result first-move`, separated by commas.
pub fn pgn(rows: &str) -> String {
    let games = rows.split(',').map(|row| {
        let words: Vec<_> = row.split_whitespace().collect();
        let [round, white, black, result, book] = words[..] else { panic!("{row}") };
        let result = result.replace('=', "1/2-1/2");
        format!(
            "[Event \"?\"]\n[Round \"{round}\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n\
             [Result \"{result}\"]\n\n1. {book} {{book}} a6 {{+0.10/9 0.1s, White resigns}} {result}\n\n"
        )
    });
    games.collect()
}

fn results(pgn: impl AsRef<[u8]>, dev: Option<&str>) -> Result<PgnResults, PgnError> {
    read_results(file(pgn).path(), dev)
}

#[track_caller]
fn counts(rows: &str) -> ([u64; 5], u64) {
    let results = results(pgn(rows), Some("A")).unwrap();
    (results.pentanomial, results.unpaired)
}

#[test]
fn every_numbering_of_rounds_pairs_alike() {
    for [a, b, c, d] in [
        ["1.1", "1.2", "2.1", "2.2"],
        ["1.1", "1.2", "1.3", "1.4"],
        ["1", "1", "2", "2"],
        ["1", "1", "1", "1"],
        ["1", "2", "3", "4"],
        ["2", "3", "4", "5"],
        ["1.1", "2.1", "3.1", "4.1"],
        ["820.1.525", "820.1.526", "820.1.559", "820.1.560"],
        ["?", "?", "?", "?"],
    ] {
        for second in ["e4", "d4"] {
            let rows =
                format!("{a} A B 1-0 e4, {b} B A 0-1 e4, {c} A B = {second}, {d} B A 1-0 {second}");
            let results = results(gzip(pgn(&rows).as_bytes()), None).unwrap();
            assert_eq!(results.pentanomial, [0, 1, 0, 0, 1], "{rows}");
            assert_eq!(
                (
                    results.wins,
                    results.draws,
                    results.losses,
                    results.unpaired
                ),
                (2, 1, 1, 0)
            );
        }
    }
}

#[test]
fn games_that_finish_out_of_order_are_paired_by_round() {
    let rows = "1 A B 1-0 e4, 2 B A 1-0 e4, 3 A B = e4, 2 A B 0-1 e4, 4 B A = e4, 1 B A 0-1 e4";
    assert_eq!(counts(rows), ([1, 0, 0, 0, 1], 2));
}

#[test]
fn an_unfinished_game_takes_its_partner_out() {
    let rows = "1 A B 1-0 e4, 1 B A * e4, 1 A B 0-1 e4, 1 B A 1-0 e4, 1 A B 1-0 e4";
    assert_eq!(counts(rows), ([1, 0, 0, 0, 0], 3));
}

#[test]
fn appended_runs_stay_apart() {
    let stopped = "2 A B 1-0 d4, 1 A B = e4, 1 B A = e4";
    let again = "1 A B = e4, 2 B A 1-0 d4, 1 B A = e4, 2 A B 0-1 d4";
    assert_eq!(counts(&format!("{stopped}, {again}")), ([1, 0, 2, 0, 0], 1));
    assert_eq!(
        counts(&format!("{stopped}, 2 B A 1-0 c4")),
        ([0, 0, 1, 0, 0], 2)
    );
}

#[test]
fn start_positions_tell_openings_apart() {
    let from = |fen: &str, row| format!("[FEN \"{fen}\"]\n{}", pgn(row));
    let text = from("x", "1 A B 1-0 e4") + &from("y", "1 B A 1-0 e4") + &from("x", "1 B A 0-1 e4");
    assert_eq!(results(text, None).unwrap().pentanomial, [0, 0, 0, 0, 1]);
}

#[test]
fn a_file_that_is_still_being_written_gives_its_whole_pairs() {
    let (whole, next) = (pgn("1 A B = e4, 1 B A = e4"), pgn("2 A B 1-0 e4"));
    for length in 1..next.len() {
        let results = results(whole.clone() + &next[..length], None).unwrap();
        assert_eq!(
            (results.pentanomial, results.unpaired),
            ([0, 0, 1, 0, 0], 1),
            "{length}"
        );
    }
}

#[test]
fn dev_is_known_by_name_or_else_by_colour() {
    for (white, black, dev) in [
        ("master", "DEV", "DEV"),
        ("Base-1a2b", "New-3c4d", "New-3c4d"),
        ("base", "patch", "patch"),
        ("Devre-base", "Devre-lmr", "Devre-lmr"),
        ("Newton", "Newton_dev2", "Newton_dev2"),
        ("main", "newnet", "newnet"),
        ("zeta", "alpha", "zeta"),
    ] {
        let rows =
            format!("2 {black} {white} = d4, 1 {white} {black} = e4, 1 {black} {white} = e4");
        assert_eq!(results(pgn(&rows), None).unwrap().names.dev, dev);
    }
}

#[test]
fn start_times_show_who_had_white_first() {
    let started = |second, row| {
        format!(
            "[GameStartTime \"2025-01-31T10:00:0{second} +0000\"]\n{}",
            pgn(row)
        )
    };
    let text = started(0, "1 B A = e4")
        + &started(0, "1 A B = e4")
        + &started(5, "2 B A = d4")
        + &started(4, "2 A B = d4");
    assert_eq!(results(text, None).unwrap().names.dev, "A");
}

#[test]
fn a_named_dev_wins_over_any_guess() {
    let results = results(pgn("1 dev Old 1-0 e4, 1 Old dev = e4"), Some("old")).unwrap();
    assert_eq!(
        (results.names.base.as_str(), results.pentanomial),
        ("dev", [0, 1, 0, 0, 0])
    );
}

#[test]
fn doubtful_files_are_refused() {
    let pair = pgn("1 A B 1-0 e4, 1 B A = e4");
    for (text, words) in [
        (String::new(), "no games"),
        (
            pgn("1 A B = e4, 1 B A = e4, 2 A C = e4"),
            "\"C\" is a third player",
        ),
        (pgn("1 A A = e4, 1 A A = e4"), "plays both sides"),
        (pgn("1 A B = e4, 1 B A = d4"), "none of its 2 games"),
        (
            format!("1. e4 *\n{pair}"),
            "line 1: the game needs a White and a Black tag",
        ),
        (pair.replace("} 1-0", "} 0-1"), "Result tag differs"),
        (
            pair.replace("[White \"A\"]", "[White \"A\"][ElomillDev \"A\"]")
                .replace("[White \"B\"]", "[White \"B\"][ElomillDev \"B\"]"),
            "disagree",
        ),
    ] {
        assert_says(&results(text, None).unwrap_err(), words);
    }
    assert_says(
        &results(pair, Some("C")).unwrap_err(),
        "its players are \"A\" and \"B\"",
    );
}
