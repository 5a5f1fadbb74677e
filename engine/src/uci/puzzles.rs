//! The commands `difficulty` and `puzzles`.

use std::{
    fs,
    io::{self, Write},
};

use super::{UciError, output};
use crate::{
    chess::{Game, Move, pgn},
    human::{
        difficulty::{MAX_PLIES, Rater},
        puzzles::{Finder, HEADING},
        solution::Solver,
    },
};

/// For each move of the best line.
const SOLVER_NODES: u64 = 150_000;
const MAX_PGN_BYTES: u64 = 1 << 30;
/// How files of zstd, gzip, bzip2, zip, xz and 7-Zip begin.
const COMPRESSED: [&[u8]; 6] = [
    b"\x28\xB5\x2F\xFD",
    b"\x1F\x8B",
    b"BZh",
    b"PK",
    b"\xFD7zXZ",
    b"7z\xBC",
];

/// Rates `line`, or the best line if that is empty.
pub fn rate(game: &Game, mut line: Vec<Move>) -> Result<(), UciError> {
    let refusal = |expected: String| UciError::bad_value("difficulty", expected);
    if line.len() > MAX_PLIES {
        return Err(refusal(format!("at most {MAX_PLIES} moves")));
    }
    if line.is_empty() {
        let mut solver = Solver::new();
        let analysis = solver.analyse(game, SOLVER_NODES);
        let analysis = analysis.ok_or_else(|| refusal("a position with a legal move".into()))?;
        line = solver.solution(game, analysis, SOLVER_NODES);
    }
    output::send(format!("difficulty {}", Rater::default().rate(game, &line)));
    Ok(())
}

/// Prints the puzzles of a PGN file. All else goes to standard error, so that the output is all CSV.
pub fn find(path: &str) -> Result<(), UciError> {
    let refusal = |reason: String| {
        UciError::bad_value(
            "puzzles",
            format!("a PGN file, and cannot use {path:?}: {reason}"),
        )
    };
    if fs::metadata(path).is_ok_and(|it| it.len() > MAX_PGN_BYTES) {
        return Err(refusal("it has more than 1 GB".into()));
    }
    let bytes = fs::read(path).map_err(|error| refusal(error.to_string()))?;
    if COMPRESSED.iter().any(|magic| bytes.starts_with(magic)) {
        return Err(refusal("it is compressed; unpack it".into()));
    }
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match &bytes[..] {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        bytes => String::from_utf8_lossy(bytes).into_owned(),
    };
    let (mut finder, mut refused, mut games) = (Finder::new(), pgn::Refused::default(), 0);
    let mut puzzles = 0;
    for (written, number) in pgn::games(&text).zip(1..) {
        let game = refused.filter(number, written.replay());
        let Some(game) = game.filter(|game| !game.moves.is_empty()) else {
            continue;
        };
        if games == 0 {
            output::send(HEADING);
        }
        games += 1;
        finder.search(&game, number, |puzzle| {
            puzzles += 1;
            output::send(puzzle);
        });
    }
    let warning = refused.warning();
    if games == 0 {
        let cause = warning.map(|it| format!(" ({it})")).unwrap_or_default();
        return Err(refusal(format!("it has no legal game{cause}")));
    }
    if let Some(warning) = warning {
        _ = writeln!(io::stderr(), "warning: {warning}");
    }
    if puzzles == 0 {
        _ = writeln!(io::stderr(), "no puzzle was found; games searched: {games}");
    }
    Ok(())
}
