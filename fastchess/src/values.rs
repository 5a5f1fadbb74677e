//! The values that flags take.

use std::{fmt::Display, str::FromStr};

use anyhow::{Context, Result, anyhow, bail, ensure};
use strum::VariantArray;

use crate::clock::TimeControl;

/// A year, which keeps all arithmetic on clocks in range.
const MAX_MILLIS: f64 = 365.0 * 24.0 * 3_600_000.0;

/// A number, or `true` or `false`.
pub fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse()
        .map_err(|error| anyhow!("cannot use {text:?}: {error}"))
}

pub fn choice<T: VariantArray + Display + Copy>(text: &str) -> Result<T> {
    let names: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
    match names.iter().position(|name| name == text) {
        Some(index) => Ok(T::VARIANTS[index]),
        None => bail!("{text:?} is not one of {}", names.join(", ")),
    }
}

/// Hands each `key=value` to `set`.
pub fn each_pair(words: &[String], mut set: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
    words.iter().try_for_each(|word| {
        let pair = word
            .split_once('=')
            .filter(|(key, value)| !key.is_empty() && !value.is_empty());
        let (key, value) =
            pair.with_context(|| format!("{word:?} is not of the form key=value"))?;
        set(key, value).with_context(|| key.to_owned())
    })
}

/// Seconds, as whole milliseconds.
pub fn seconds(text: &str) -> Result<i64> {
    millis(text.strip_suffix('s').unwrap_or(text), 1000.0)
}

#[expect(clippy::cast_possible_truncation, reason = "the range is checked")]
fn millis(text: &str, unit: f64) -> Result<i64> {
    let millis = parse::<f64>(text)? * unit;
    ensure!(
        (0.0..=MAX_MILLIS).contains(&millis),
        "{text} is not a time from zero to a year"
    );
    // Rounding to microseconds first keeps 1.001 s from becoming 1000 ms.
    Ok((millis * 1000.0).round() as i64 / 1000)
}

/// `[MOVES/][MINUTES:]SECONDS[+INCREMENT]`, or `inf`.
pub fn time_control(text: &str) -> Result<TimeControl> {
    let is_endless = |text| matches!(text, "inf" | "infinite");
    ensure!(
        !text.contains("hg"),
        "hourglass time controls are not supported"
    );
    if is_endless(text) {
        return Ok(TimeControl::default());
    }
    let (moves, rest) = text.split_once('/').unwrap_or(("inf", text));
    let (time, increment) = rest.split_once('+').unwrap_or((rest, "0"));
    let (minutes, time) = time.split_once(':').unwrap_or(("0", time));
    Ok(TimeControl {
        moves: if is_endless(moves) {
            0
        } else {
            parse::<std::num::NonZeroU32>(moves)?.get()
        },
        time: millis(minutes, 60_000.0)? + seconds(time)?,
        increment: seconds(increment)?,
        ..TimeControl::default()
    })
}

/// A list such as `3,5,7-11`.
pub fn processors(text: &str) -> Result<Vec<usize>> {
    let mut numbers = Vec::new();
    for range in text.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let range = parse::<u16>(first)?..=parse(last)?;
        ensure!(!range.is_empty(), "{first}-{last} holds no processor");
        numbers.extend(range.map(usize::from));
    }
    Ok(numbers)
}
