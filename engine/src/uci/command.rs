//! From a line of text to a command.

use std::ops::RangeInclusive;

use super::{
    UciError,
    go::Go,
    options::{Setting, number_in},
};
use crate::{bench, chess::Position};

const POSITION_USAGE: &str = "position startpos|fen FEN [moves MOVE...]";
const SET_OPTION_USAGE: &str = "setoption name NAME [value VALUE]";
const GENFENS_USAGE: &str = "genfens COUNT seed SEED book None|PATH";
const DEPTHS: RangeInclusive<u8> = 1..=32;

pub enum Command<'a> {
    Uci,
    IsReady,
    NewGame,
    SetOption(Setting),
    Position {
        start: Position,
        moves: Vec<&'a str>,
    },
    Go(Go<'a>),
    Stop,
    PonderHit,
    Quit,
    Bench {
        depth: i32,
    },
    Perft {
        depth: u8,
    },
    Genfens {
        count: usize,
        seed: u64,
        book: Option<&'a str>,
    },
    Tunables,
    Difficulty {
        moves: Vec<&'a str>,
    },
    Puzzles {
        path: &'a str,
    },
    /// Part of the protocol, but with nothing to do here.
    Ignored,
}

impl<'a> Command<'a> {
    /// Skips unknown words before the command, as the protocol asks.
    pub fn parse(line: &'a str) -> Result<Self, UciError> {
        let words: Vec<_> = line.split_whitespace().collect();
        for start in 0..words.len() {
            return Ok(match &words[start..] {
                ["uci", ..] => Self::Uci,
                ["isready", ..] => Self::IsReady,
                ["ucinewgame", ..] => Self::NewGame,
                ["setoption", rest @ ..] => set_option(rest)?,
                ["position", rest @ ..] => position(rest)?,
                ["perft", rest @ ..] | ["go", "perft", rest @ ..] => Self::Perft {
                    depth: depth("perft", rest)?,
                },
                ["go", rest @ ..] => Self::Go(Go::parse(rest)?),
                ["stop", ..] => Self::Stop,
                ["ponderhit", ..] => Self::PonderHit,
                ["quit", ..] => Self::Quit,
                ["bench"] => Self::Bench {
                    depth: bench::DEFAULT_DEPTH,
                },
                ["bench", rest @ ..] => Self::Bench {
                    depth: depth("bench", rest)?.into(),
                },
                ["genfens", rest @ ..] => genfens(rest)?,
                ["tunables", ..] => Self::Tunables,
                ["difficulty", "moves", moves @ ..] | ["difficulty", moves @ ..] => {
                    Self::Difficulty {
                        moves: moves.to_vec(),
                    }
                }
                ["puzzles", ..] => puzzles(line)?,
                ["debug" | "register", ..] => Self::Ignored,
                _ => continue,
            });
        }
        Err(UciError::UnknownCommand(line.trim().into()))
    }
}

/// The words before and after `keyword`, which may be absent.
fn split_at<'w, 'a>(words: &'w [&'a str], keyword: &str) -> (&'w [&'a str], &'w [&'a str]) {
    match words.iter().position(|&word| word == keyword) {
        Some(index) => (&words[..index], &words[index + 1..]),
        None => (words, &[]),
    }
}

fn position<'a>(words: &[&'a str]) -> Result<Command<'a>, UciError> {
    let (start, moves) = split_at(words, "moves");
    let start = match start {
        ["startpos"] => Position::default(),
        ["fen", fields @ ..] => fields.join(" ").parse().map_err(UciError::Fen)?,
        _ => return Err(UciError::Usage(POSITION_USAGE)),
    };
    Ok(Command::Position {
        start,
        moves: moves.to_vec(),
    })
}

fn set_option<'a>(words: &[&str]) -> Result<Command<'a>, UciError> {
    let (["name", name @ ..], value) = split_at(words, "value") else {
        return Err(UciError::Usage(SET_OPTION_USAGE));
    };
    Setting::parse(&name.join(" "), &value.join(" ")).map(Command::SetOption)
}

fn genfens<'a>(words: &[&'a str]) -> Result<Command<'a>, UciError> {
    let [count, "seed", seed, "book", book, ..] = words else {
        return Err(UciError::Usage(GENFENS_USAGE));
    };
    Ok(Command::Genfens {
        count: number_in(&(1..=usize::MAX), "genfens", count)?,
        seed: number_in(&(0..=u64::MAX), "seed", seed)?,
        book: Some(*book).filter(|book| !book.eq_ignore_ascii_case("none")),
    })
}

/// The path is all the rest of the line, since it may have any spaces.
fn puzzles(line: &str) -> Result<Command<'_>, UciError> {
    let (_, rest) = line.split_once("puzzles").unwrap_or_default();
    match rest.trim().trim_matches('"') {
        "" => Err(UciError::Usage("puzzles FILE.pgn")),
        path => Ok(Command::Puzzles { path }),
    }
}

fn depth(command: &str, words: &[&str]) -> Result<u8, UciError> {
    number_in(&DEPTHS, command, &words.join(" "))
}
