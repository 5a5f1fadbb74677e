//! No parser panics or hangs, and whatever one accepts is sound.

use elomill_arena::{Book, DrawRule, Limit, ResignRule, Variant, decode_text, read_results};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::{book, file, gzip, openings};

const EPD: &str =
    "r3k2r/8/8/8/3pP3/8/8/R3K2R b KQkq e3 0 9 c0 \"é; x\";\n4k3/8/8/8/8/8/8/R3K3 w A - hmvc 1;\n";
const PGN: &str = "[Round \"1\"]\n[White \"é\"]\n[Black \"b\\\"\"]\n[FEN \"r3k3/1P6/8/8/8/8/8/4K2R w Kq - 0 1\"]\n\
    1. O-O {book} (1. b8=Q+) Kd7 $1 2. bxa8=N 1-0\n[Round \"1\"][White \"b\\\"\"][Black \"é\"]\n1. e4 ½-½\n";
const PIECES: &[&str] = &[
    "",
    " ",
    "\n",
    "\r",
    "\0",
    "\"",
    "\\",
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    ";",
    "$",
    "*",
    "-",
    "/",
    ".",
    "…",
    "é",
    "𝄞",
    "\u{FEFF}",
    "0",
    "1",
    "8",
    "4294967296",
    "K",
    "k",
    "p",
    "x",
    "=",
    "@",
    "~",
    "_",
    "1-0",
    "--",
    "e4",
];

/// A sample file with a few bytes replaced by things that mean something to its parser.
fn mangled_file() -> impl Strategy<Value = Vec<u8>> {
    let edits = vec((any::<Index>(), 0..3_usize, select(PIECES)), 0..5);
    (select(&[EPD, PGN][..]), edits).prop_map(|(sample, edits)| {
        let mut bytes = sample.as_bytes().to_vec();
        for (at, removed, piece) in edits {
            let at = at.index(bytes.len() - removed);
            bytes.splice(at..at + removed, piece.bytes());
        }
        bytes
    })
}

fn overwrite(mut bytes: Vec<u8>, edits: Vec<(Index, u8)>) -> Vec<u8> {
    for (at, byte) in edits {
        *at.get_mut(&mut bytes) = byte;
    }
    bytes
}

fn assert_readers_agree(content: &[u8], variant: Variant) {
    let file = file(content);
    let sound = Book::check(file.path(), variant)
        .ok()
        .filter(|check| check.problem_count == 0);
    let read = Book::read(file.path(), variant).map(|report| openings(&report.book).count() as u64);
    assert_eq!(read.ok(), sound.map(|check| check.openings));
    if let Ok(results) = read_results(file.path(), None) {
        let pairs: u64 = results.pentanomial.iter().sum();
        assert_eq!(results.wins + results.draws + results.losses, 2 * pairs);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mangled_files(content in mangled_file(), variant in select(&[Variant::Standard, Variant::Chess960][..])) {
        assert_readers_agree(&content, variant);
    }

    #[test]
    fn random_bytes(content in vec(any::<u8>(), 0..64)) {
        assert_readers_agree(&content, Variant::Standard);
        prop_assert!(decode_text(content.clone()).chars().count() <= content.len());
    }

    #[test]
    fn damaged_archives_never_give_another_book(edits in vec(any::<(Index, u8)>(), 1..3)) {
        let file = file(overwrite(gzip(EPD.as_bytes()), edits));
        if let Ok(report) = Book::read(file.path(), Variant::Standard) {
            prop_assert_eq!(report.book, book(EPD));
        }
    }

    #[test]
    fn damaged_stored_books(sample in select(&[EPD, PGN][..]), edits in vec(any::<(Index, u8)>(), 1..4)) {
        if let Ok(book) = Book::from_bytes(overwrite(book(sample).as_bytes().to_vec(), edits)) {
            prop_assert!(book.len() > 0);
            for pair in 0..4 {
                prop_assert_eq!(book.opening(1, pair).ok(), book.opening(1, pair + book.len()).ok());
            }
        }
    }

    #[test]
    fn limits_round_trip_however_they_are_scaled(
        text in "(N=|d=|MT=|[0-9]{1,5}/)?[0-9]{0,7}([:.é][0-9]{0,10})?([+-][0-9]{0,3}[.,]?[0-9]{0,4})?s?",
        factor in prop_oneof![any::<u64>().prop_map(f64::from_bits), 0.0..3.0],
    ) {
        if let Ok(limit) = text.parse::<Limit>() {
            prop_assert_eq!(limit.scaled(1.0), limit);
            let scaled = limit.scaled(factor);
            prop_assert_eq!(scaled.to_string().parse().ok(), Some(scaled));
        }
    }

    #[test]
    fn rules_round_trip(text in "((movecount|Score|movenumber|é)(=| = |==)?-?[0-9]{0,7}[ ,]){0,4}") {
        if let Ok(rule) = text.parse::<ResignRule>() {
            prop_assert_eq!(rule.to_string().parse().ok(), Some(rule));
        }
        if let Ok(rule) = text.parse::<DrawRule>() {
            prop_assert_eq!(rule.to_string().parse().ok(), Some(rule));
        }
    }
}
