//! Varied openings for self-play: random moves, after which neither side is far ahead.

use std::{fs, iter};

use crate::{
    chess::{Game, Position},
    random::Random,
    search::{Limits, Search, Signals, Table, Verdict},
};

/// The random plies after the initial position, and after a book's. One more is added at random, so
/// that either colour may be to move.
const PLIES_FROM_START: usize = 8;
const PLIES_FROM_BOOK: usize = 4;
const DEPTH: i32 = 4;
const MAX_ADVANTAGE: i32 = 300;
/// After this many lopsided positions in a row, the book is taken to have no others.
const MAX_REJECTIONS: usize = 1000;

/// The positions of an EPD file. Lines that are not one are skipped.
pub fn read_book(path: &str) -> Option<Vec<Position>> {
    let text = fs::read_to_string(path).ok()?;
    let position = |line: &str| {
        line.split_whitespace()
            .take(4)
            .collect::<Vec<_>>()
            .join(" ")
            .parse()
            .ok()
    };
    Some(text.lines().filter_map(position).collect::<Vec<_>>()).filter(|book| !book.is_empty())
}

/// Positions that follow from `seed` alone.
pub fn openings(seed: u64, book: Option<Vec<Position>>) -> impl Iterator<Item = Position> {
    let plies = if book.is_some() {
        PLIES_FROM_BOOK
    } else {
        PLIES_FROM_START
    };
    let (book, mut random) = (book.unwrap_or(vec![Position::default()]), Random::new(seed));
    let mut search = Search::with_built_in_weights(Table::default());
    iter::from_fn(move || {
        (0..MAX_REJECTIONS).find_map(|_| {
            let start = book[random.below(book.len())].clone();
            let plies = plies + random.below(2);
            play_random_moves(start, plies, &mut random)
                .filter(|position| is_balanced(position, &mut search))
        })
    })
}

fn play_random_moves(start: Position, plies: usize, random: &mut Random) -> Option<Position> {
    (0..plies).try_fold(start, |position, _| {
        let moves = position.legal_moves();
        Some(position.play(*moves.get(random.below(moves.len()))?))
    })
}

fn is_balanced(position: &Position, search: &mut Search) -> bool {
    let limits = Limits {
        depth: Some(DEPTH),
        ..Limits::default()
    };
    let game = Game::new(position.clone());
    let report = search.run(&game, &limits, &Signals::default(), |_| {});
    !report.line.is_empty()
        && matches!(report.verdict, Verdict::Centipawns(score) if score.abs() <= MAX_ADVANTAGE)
}
