//! The arguments of `go`, and the limits that they set.

use std::time::Duration;

use super::UciError;
use crate::{
    chess::{Color, Notation, Position},
    search::{Budget, Clock, Limits},
};

#[derive(Default)]
pub struct Go<'a> {
    /// The move is held back until `stop`.
    pub infinite: bool,
    /// The move is held back until `stop` or `ponderhit`.
    pub ponder: bool,
    remaining: [Option<Duration>; 2],
    increment: [Duration; 2],
    moves_left: Option<u32>,
    move_time: Option<Duration>,
    depth: Option<i32>,
    nodes: Option<u64>,
    mate: Option<i32>,
    search_moves: Vec<&'a str>,
}

impl<'a> Go<'a> {
    /// Skips unknown words, as the protocol asks.
    pub fn parse(words: &[&'a str]) -> Result<Self, UciError> {
        let mut go = Self::default();
        let mut words = words.iter().copied().peekable();
        while let Some(word) = words.next() {
            let mut number = || count(word, words.next());
            let ms = Duration::from_millis;
            match word {
                "infinite" => go.infinite = true,
                "ponder" => go.ponder = true,
                "wtime" => go.remaining[Color::White as usize] = Some(ms(number()?)),
                "btime" => go.remaining[Color::Black as usize] = Some(ms(number()?)),
                "winc" => go.increment[Color::White as usize] = ms(number()?),
                "binc" => go.increment[Color::Black as usize] = ms(number()?),
                "movestogo" => go.moves_left = Some(number()?.try_into().unwrap_or(u32::MAX)),
                "movetime" => go.move_time = Some(ms(number()?)),
                "depth" => go.depth = Some(number()?.try_into().unwrap_or(i32::MAX)),
                "nodes" => go.nodes = Some(number()?),
                "mate" => go.mate = Some(number()?.try_into().unwrap_or(i32::MAX)),
                "searchmoves" => {
                    // Every move has a digit, and no keyword does.
                    while let Some(text) = words.next_if(|word| word.contains(char::is_numeric)) {
                        go.search_moves.push(text);
                    }
                }
                _ => {}
            }
        }
        Ok(go)
    }

    /// Illegal `searchmoves` are left out, so that there is always a move to answer with.
    pub fn limits(&self, position: &Position, notation: Notation, overhead: Duration) -> Limits {
        let us = position.turn() as usize;
        let clock = self.remaining[us].map(|remaining| Clock {
            remaining,
            increment: self.increment[us],
            moves_to_go: self.moves_left,
        });
        let budgets = [
            self.move_time.map(|time| Budget::fixed(time, overhead)),
            clock.map(|clock| Budget::share_of(clock, overhead)),
        ];
        Limits {
            depth: self.depth,
            nodes: self.nodes,
            time: budgets
                .into_iter()
                .flatten()
                .min_by_key(|budget| budget.hard),
            mate: self.mate,
            root_moves: self
                .search_moves
                .iter()
                .filter_map(|text| notation.read(position, text))
                .collect(),
        }
    }
}

/// A negative number, such as a clock that has run over, counts as zero.
fn count(name: &str, value: Option<&str>) -> Result<u64, UciError> {
    let number: Option<i128> = value.and_then(|value| value.parse().ok());
    let number = number.ok_or_else(|| UciError::bad_value(name, "a whole number"))?;
    Ok(number.max(0).try_into().unwrap_or(u64::MAX))
}
