//! Limits as people type them. Times are read as decimals, so nothing is rounded on the way.

use std::fmt;
use std::num::{NonZeroU32, NonZeroU64};
use std::str::FromStr;
use std::time::Duration;

use super::{Clock, Limit, MAX_TIME, UCI_TICK};

const MAX_MOVES: u32 = 10_000;
const MAX_DEPTH: u32 = 1_000;
const MAX_NODES: u64 = 1_000_000_000_000;

/// The decimal places from a second, and from a millisecond, down to a nanosecond.
const SECOND_PLACES: u32 = 9;
const MILLISECOND_PLACES: u32 = 6;

/// Text that is not a limit.
#[derive(Debug, thiserror::Error)]
#[error(
    "{text:?} is not a time control or search limit: {problem}. The accepted forms are \
     8+0.08 (seconds and increment), 1:30+1 (minutes:seconds), 40/60 or 40/60+1 (moves/seconds), \
     N=5000 (nodes), D=8 (depth) and MT=100 (milliseconds a move)"
)]
pub struct LimitError {
    text: String,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("a number is missing")]
    Missing,
    #[error("{0:?} is not a time")]
    NotATime(String),
    #[error("{0} must be a whole number from 1 to {1}")]
    Count(&'static str, u64),
    #[error("{0:?} is not a kind of limit")]
    UnknownKind(String),
    #[error("a time may be at most {} hours", MAX_TIME.as_secs() / 3600)]
    TooLong,
    #[error("a time may be no finer than a nanosecond")]
    TooFine,
    #[error("it leaves less than a millisecond to move")]
    NoTime,
}

impl FromStr for Limit {
    type Err = LimitError;

    fn from_str(text: &str) -> Result<Self, LimitError> {
        limit(text.trim().to_ascii_lowercase().as_str()).map_err(|problem| LimitError {
            text: text.to_owned(),
            problem,
        })
    }
}

impl TryFrom<String> for Limit {
    type Error = LimitError;

    fn try_from(text: String) -> Result<Self, LimitError> {
        text.parse()
    }
}

fn limit(text: &str) -> Result<Limit, Problem> {
    let Some((kind, value)) = text.split_once('=') else {
        return clock(text).map(Limit::Clock);
    };
    match kind.trim() {
        "n" | "nodes" => count::<NonZeroU64>(value, "nodes", MAX_NODES).map(Limit::Nodes),
        "d" | "depth" => count::<NonZeroU32>(value, "depth", MAX_DEPTH.into()).map(Limit::Depth),
        "mt" | "movetime" => move_time(value).map(Limit::MoveTime),
        other => Err(Problem::UnknownKind(other.to_owned())),
    }
}

fn clock(text: &str) -> Result<Clock, Problem> {
    let (moves, times) = match text.split_once('/') {
        Some((moves, times)) => (Some(count(moves, "moves", MAX_MOVES.into())?), times),
        None => (None, text),
    };
    let (base, increment) = times.split_once('+').unwrap_or((times, "0"));
    let (base, increment) = (clock_time(base)?, clock_time(increment)?);
    if base + increment < UCI_TICK {
        return Err(Problem::NoTime);
    }
    Ok(Clock {
        moves,
        base,
        increment,
    })
}

fn move_time(text: &str) -> Result<Duration, Problem> {
    let time = decimal(without_unit(text, "ms").unwrap_or(text), MILLISECOND_PLACES)?;
    if time < UCI_TICK {
        return Err(Problem::NoTime);
    }
    Ok(time)
}

/// Reads `seconds`, `minutes:seconds`, `hours:minutes:seconds`, or milliseconds with `ms`.
fn clock_time(text: &str) -> Result<Duration, Problem> {
    let text = text.trim();
    if let Some(milliseconds) = without_unit(text, "ms") {
        return decimal(milliseconds, MILLISECOND_PLACES);
    }
    let mut parts = without_unit(text, "s").unwrap_or(text).split(':');
    let mut total = decimal(parts.next().unwrap_or_default(), SECOND_PLACES)?;
    for (index, part) in parts.enumerate() {
        let part = decimal(part, SECOND_PLACES)?;
        if index > 1 || part.as_secs() >= 60 || total.subsec_nanos() != 0 {
            return Err(Problem::NotATime(text.to_owned()));
        }
        total = total * 60 + part;
    }
    at_most_max(total)
}

/// Strips `unit` from the end, unless it only ends a longer word, as `s` does in `5mins`.
fn without_unit<'a>(text: &'a str, unit: &str) -> Option<&'a str> {
    text.strip_suffix(unit)
        .filter(|number| !number.ends_with(char::is_alphabetic))
}

/// Reads a time in a unit of 10^`places` nanoseconds.
fn decimal(text: &str, places: u32) -> Result<Duration, Problem> {
    let text = text.trim();
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    if whole.is_empty() && fraction.is_empty() {
        return Err(Problem::Missing);
    }
    if !(whole.bytes().chain(fraction.bytes())).all(|byte| byte.is_ascii_digit()) {
        return Err(Problem::NotATime(text.to_owned()));
    }
    let (fraction, width) = (fraction.trim_end_matches('0'), places as usize);
    if fraction.len() > width {
        return Err(Problem::TooFine);
    }
    let nanos = format!("{whole}{fraction:0<width$}").parse();
    at_most_max(Duration::from_nanos(nanos.map_err(|_| Problem::TooLong)?))
}

fn at_most_max(time: Duration) -> Result<Duration, Problem> {
    (time <= MAX_TIME).then_some(time).ok_or(Problem::TooLong)
}

fn count<T: TryFrom<NonZeroU64>>(text: &str, what: &'static str, max: u64) -> Result<T, Problem> {
    let count = text.trim().parse::<NonZeroU64>().ok();
    count
        .filter(|count| count.get() <= max)
        .and_then(|count| count.try_into().ok())
        .ok_or(Problem::Count(what, max))
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clock(clock) => {
                if let Some(moves) = clock.moves {
                    write!(f, "{moves}/")?;
                }
                let [base, increment] = [clock.base, clock.increment].map(|time| {
                    let point = if time.subsec_nanos() == 0 { ".0" } else { "" };
                    exact(time, SECOND_PLACES) + point
                });
                write!(f, "{base}+{increment}s")
            }
            Self::MoveTime(time) => write!(f, "MT={}", exact(*time, MILLISECOND_PLACES)),
            Self::Nodes(nodes) => write!(f, "N={nodes}"),
            Self::Depth(depth) => write!(f, "D={depth}"),
        }
    }
}

impl From<Limit> for String {
    fn from(limit: Limit) -> Self {
        limit.to_string()
    }
}

/// The shortest text that [`decimal`] reads as `time`.
fn exact(time: Duration, places: u32) -> String {
    let (nanos, unit, width) = (time.as_nanos(), 10_u128.pow(places), places as usize);
    let text = format!("{}.{:0width$}", nanos / unit, nanos % unit);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
