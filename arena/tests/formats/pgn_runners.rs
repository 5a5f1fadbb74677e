//! PGN as other runners and tournaments write it, and what is said to weaken its result.

use std::num::NonZeroUsize;

use elomill_arena::{PgnError, PgnResults, Sides};

use crate::pgn_results::pgn;
use crate::support::{START, assert_says, bzip2, file, tar};

const WON: &str = "1 A B 1-0 e4, 1 B A 0-1 e4";
const LOST: &str = "2 A B 0-1 d4, 2 B A 1-0 d4";

fn part(pgn: impl AsRef<[u8]>, number: usize) -> Result<PgnResults, PgnError> {
    let (dev, base) = (Some("A"), None);
    PgnResults::of_match(
        file(pgn).path(),
        Sides { dev, base },
        NonZeroUsize::new(number),
    )
}

#[track_caller]
fn whole(pgn: impl AsRef<[u8]>) -> PgnResults {
    part(pgn, 0).unwrap()
}

/// The games of `rows`, each with these tags, which are written as `Name=value`.
fn tagged(tags: &str, rows: &str) -> String {
    let tags = tags.split(';').map(|tag| tag.split_once('=').unwrap());
    let tags: Vec<_> = tags
        .map(|(name, value)| format!("[{name} \"{value}\"]\n"))
        .collect();
    pgn(rows).replace("[Result", &(tags.concat() + "[Result"))
}

fn unmarked(rows: &str) -> String {
    pgn(rows).replace(" {book}", "")
}

#[track_caller]
fn assert_warns(results: &PgnResults, words: &[&str]) {
    assert_eq!(results.warnings.len(), words.len(), "{results:?}");
    for (warning, words) in results.warnings.iter().zip(words) {
        assert_says(warning, words);
    }
}

#[test]
fn games_that_open_differently_count_singly() {
    let rows = "1 A B 1-0 e4, 1 B A = d4, 2 A B 1-0 c4, 2 B A 1-0 e4, 3 A B * e4";
    let from_the_start = tagged(&format!("FEN={START}"), rows).replace(" {book}", "");
    for text in [unmarked(rows), from_the_start] {
        let results = whole(text);
        assert_eq!(results.single_games, Some([1, 1, 2]));
        assert_warns(&results, &["single games", "for want of a result: 1."]);
    }
}

#[test]
fn a_pair_by_chance_does_not_hide_the_other_games() {
    let results = whole(pgn(
        "1 A B 1-0 e4, 2 B A = d4, 3 A B = c4, 4 B A 0-1 e4, 5 A B 0-1 f4",
    ));
    assert_eq!(results.single_games, Some([1, 2, 2]));
    assert_warns(&results, &["Dev had White in 3 of 5."]);
}

#[test]
fn unmarked_openings_pair_by_round_or_as_neighbours_with_a_warning() {
    for rows in [
        "1 A B 1-0 e4, 2 B A = d4, 2 A B = d4, 1 B A 0-1 e4",
        "1.1 A B 1-0 e4, 2.1 B A 0-1 e4, 3.1 A B = d4, 4.1 B A = d4",
    ] {
        let results = whole(unmarked(rows));
        assert_eq!(results.pentanomial, [0, 0, 1, 0, 1]);
        assert_warns(&results, &["their order and first moves: 2."]);
    }
    let strangers = "? A B 1-0 e4, ? B A = d4, ? A B = c4, ? B A 0-1 e4";
    assert_eq!(whole(unmarked(strangers)).pentanomial, [0; 5]);
}

#[test]
fn tags_with_no_moves_and_no_blank_lines_all_count() {
    let games = ["A B 1-0", "B A 0-1", "A B 1/2-1/2", "B A 1-0"].map(|game| {
        let [white, black, result] = game.split(' ').collect::<Vec<_>>()[..] else {
            panic!()
        };
        format!("[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n")
    });
    for text in [
        games.concat(),
        games.concat().replace("[White", "[Site \"?\"]\n[White"),
        games.concat().replace('\n', ""),
        format!("[Annotator \"?\"]\n{}", games.concat()),
    ] {
        let results = whole(text);
        assert_eq!(
            (results.pentanomial, results.unpaired),
            ([0, 1, 0, 0, 1], 0)
        );
    }
}

#[test]
fn different_terms_are_pooled_only_with_a_warning_and_can_be_counted_apart() {
    let with = |first, second| tagged(first, WON) + &tagged(second, LOST);
    for (text, named) in [
        (
            with("TimeControl=8+0.08", "TimeControl=40+0.4"),
            "part 1 (no event at 8+0.08, N: 2) and part 2 (no event at 40+0.4, N: 2)",
        ),
        (
            with(
                "TimeControl=-;SearchLimit=N=500",
                "TimeControl=-;SearchLimit=N=2000",
            ),
            "at N=2000",
        ),
        (
            with("TimeControl=8+0.08", "TimeControl=20+0.2;TimeScale=0.5"),
            "at 20+0.2 (scaled by 0.50)",
        ),
        (
            with("TimeControl=8", "WhiteTimeControl=4;BlackTimeControl=8"),
            "at 4 for A and 8 for B",
        ),
        (
            pgn(WON) + &pgn(LOST).replace("\"?\"", "\"Patch, ltc\""),
            "part 2 (\"Patch, ltc\", N: 2)",
        ),
    ] {
        assert_says(&whole(&text).warnings[0], named);
        let first = part(&text, 1).unwrap();
        assert_eq!(first.pentanomial, [0, 0, 0, 0, 1]);
        assert_warns(&first, &[]);
        assert_says(&part(&text, 9).unwrap_err(), "no part 9");
    }
}

#[test]
fn clocks_scaled_to_each_machine_and_odds_are_the_same_terms() {
    for (first, second) in [
        (
            "TimeControl=8+0.08",
            "TimeControl=10.992+0.10992;TimeScale=1.37",
        ),
        ("SearchLimit=MT=100", "SearchLimit=MT=137.4;TimeScale=1.37"),
        (
            "TimeControl=2.65+0.03;ScaleFactor=0.33114457",
            "TimeControl=9.6+0.1;ScaleFactor=1.2",
        ),
        (
            "TimeControl=0.05/move;ScaleFactor=0.5",
            "TimeControl=0.1/move;ScaleFactor=1.0",
        ),
        (
            "TimeControl=-;ScaleFactor=0.5",
            "TimeControl=-;ScaleFactor=2.0",
        ),
    ] {
        let results = whole(tagged(first, WON) + &tagged(second, LOST));
        assert_eq!(results.pentanomial, [1, 0, 0, 0, 1]);
        assert_warns(&results, &[]);
    }
    let odds = tagged("WhiteTimeControl=4;BlackTimeControl=8", "1 A B = e4")
        + &tagged("WhiteTimeControl=8;BlackTimeControl=4", "1 B A = e4");
    assert_warns(&whole(odds), &[]);
}

#[test]
fn an_appended_run_is_a_part_of_its_own() {
    let text = pgn(&format!(
        "{WON}, {LOST}, 2 B A = c4, 1 A B = f4, 1 B A = f4, 2 A B = c4"
    ));
    assert_eq!(whole(&text).pentanomial, [1, 0, 2, 0, 1]);
    assert_warns(&whole(&text), &["appended runs"]);
    assert_eq!(part(&text, 1).unwrap().wins, 2);
    let four_games_a_round = format!("{WON}, {WON}, {LOST}, {LOST}");
    assert_warns(&whole(pgn(&four_games_a_round)), &[]);
}

#[test]
fn a_run_may_be_appended_to_half_a_game() {
    let half = pgn("3 A B 1-0 c4");
    for length in 1..half.trim_end().len() {
        let results = whole(pgn(WON) + &half[..length] + &pgn(LOST));
        assert_eq!(
            results.pentanomial,
            [1, 0, 0, 0, 1],
            "{:?}",
            &half[..length]
        );
    }
    let in_comment = &half[..half.find("book").unwrap()];
    assert_warns(
        &whole(pgn(WON) + in_comment + &pgn(LOST)),
        &["garbled: 1. The first is at line 23"],
    );
}

#[test]
fn stray_text_between_games_is_left_out_with_a_warning() {
    let results = whole(format!(
        "g2# 0-1\n\n{}Second night\n{}",
        pgn(WON),
        pgn(LOST)
    ));
    assert_eq!(results.pentanomial, [1, 0, 0, 0, 1]);
    assert_warns(&results, &["garbled: 2. The first is at line 1"]);
}

#[test]
fn one_match_of_a_tournament_is_chosen_by_its_players() {
    let text = pgn(&format!(
        "{WON}, 1 A C = e4, 1 B C = e4, 9 C A 1-0 e4, 2 D D = e4"
    ));
    let between = |dev, base| PgnResults::of_match(file(&text).path(), Sides { dev, base }, None);
    let results = between(Some("c"), Some("A")).unwrap();
    assert_eq!(
        (results.pentanomial, results.unpaired),
        ([0, 0, 0, 1, 0], 0)
    );
    assert_says(
        &between(Some("A"), None).unwrap_err(),
        "--base, among \"A\" vs \"B\" (N: 2) and \"A\" vs \"C\" (N: 2)",
    );
    assert_says(
        &between(Some("A"), Some("D")).unwrap_err(),
        "no game between",
    );
    let (dev, base) = (None, Some("A"));
    let only_base = PgnResults::of_match(file(pgn(WON)).path(), Sides { dev, base }, None);
    assert_eq!(only_base.unwrap().names.dev, "B");
    assert_says(&between(None, Some("E")).unwrap_err(), "no player \"E\"");
}

#[test]
fn repeated_games_and_failures_are_counted_in_warnings() {
    let moves = "a6 2. Nf3 Nf6 3. Ng1 Ng8 4. Nf3 Nf6 5. Ng1 Ng8";
    let text = pgn(&format!("{WON}, {WON}")).replace("a6", moves)
        + &tagged("Termination=time forfeit", "2 A B 0-1 d4")
        + &pgn("2 B A = d4");
    assert_warns(&whole(text), &["add no evidence: 2.", "loss on time: 1."]);
}

#[test]
fn an_archive_from_openbench_is_read_whole() {
    let batch = |control: &str, rows: &str| {
        let text = tagged(control, rows).replace("1. ", "");
        bzip2(text.trim_end().as_bytes())
    };
    let first = batch(
        "TimeControl=4+0.04;ScaleFactor=0.5",
        &format!("{WON}, {LOST}"),
    );
    let second = batch(
        "TimeControl=16+0.16;ScaleFactor=2.0",
        "2 B A = c4, 1 A B 1-0 f4, 2 A B = c4, 1 B A = f4",
    );
    let archive = tar(&[
        ("7.1.1.pgn.bz2", &first),
        ("._7.1.1.pgn.bz2", b"\0"),
        ("7.2.3.pgn.bz2", &second),
    ]);
    let results = whole(&archive);
    assert_eq!(results.pentanomial, [1, 0, 1, 1, 1]);
    assert_warns(&results, &[]);
    // The archive ends in two empty blocks.
    let cut_short = &archive[..archive.len() - 3 * 512 + 100];
    assert_says(&part(cut_short, 0).unwrap_err(), "cannot be unpacked");
}
