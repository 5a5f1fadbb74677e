//! Parsers of single values, as people type them. An error is a sentence for the user.

use std::fmt::Display;
use std::ops::Deref;
use std::path::{self, Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;
use std::{
    env,
    num::{NonZeroU32, NonZeroU64},
};

use elomill_model::MAX_PAIRS;
use elomill_proto::TestId;
use elomill_stats::Precision;
use strum::VariantArray;

/// The value of `params` that stands for the engine's own options.
pub const AUTO: &str = "auto";
const DIGIT_SEPARATORS: [char; 7] = [',', '_', ' ', '\'', '\u{2019}', '\u{A0}', '\u{202F}'];
const LONGEST_WAIT: Duration = Duration::from_hours(24);
const MAX_RANDOM_PLIES: u32 = 100;
const MILLISECONDS_PER_SECOND: f64 = 1000.0;

/// A value that can be `off`. Unlike leaving the setting out, that overrides a lower layer.
pub type OrOff<T> = Option<T>;

/// What the table of settings hands to a parser. One that reads no path takes it as `&str`.
pub struct Input<'a> {
    pub text: &'a str,
    /// Where a relative path starts.
    pub folder: &'a Path,
}

impl Deref for Input<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.text
    }
}

/// Fills a slot that is empty or holds the same value already.
pub fn once<T: PartialEq>(slot: &mut Option<T>, value: T) -> Result<(), String> {
    if slot.as_ref().is_some_and(|known| *known != value) {
        return Err("it is given two values; keep one".to_owned());
    }
    *slot = Some(value);
    Ok(())
}

/// `text` without the spaces around it, if anything is left.
pub fn filled(text: &str) -> Result<&str, String> {
    match text.trim() {
        "" => Err("it is empty; give it a value or leave it out".to_owned()),
        text => Ok(text),
    }
}

/// A value that explains its own errors.
pub fn parsed<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

/// One of a few words, in any letter case.
pub fn choice<T: VariantArray + Display + Copy>(text: &str) -> Result<T, String> {
    let mut choices = T::VARIANTS.iter().copied();
    choices
        .find(|it| text.eq_ignore_ascii_case(&it.to_string()))
        .ok_or_else(|| {
            let words: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
            format!("{text:?} is not one of {}", words.join(", "))
        })
}

/// `true` or `false`, in the usual spellings.
pub fn switch(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Ok(true),
        "false" | "off" | "no" | "0" => Ok(false),
        _ => Err(format!("{text:?} is neither true nor false")),
    }
}

/// Gives `None` for `off`, and leaves any other text to `parser`.
pub fn or_off<T>(
    parser: impl Fn(&str) -> Result<T, String>,
) -> impl Fn(&str) -> Result<OrOff<T>, String> {
    move |text| {
        let is_off = switch(text) == Ok(false) || text.eq_ignore_ascii_case("none");
        (!is_off).then(|| parser(text)).transpose()
    }
}

/// A whole number, whose thousands may be set apart. `1,5` and `1.000` are not guessed at.
pub fn whole<T: FromStr>(text: &str) -> Result<T, String> {
    let number = text.strip_prefix('+').unwrap_or(text);
    let number = number.strip_suffix(".0").unwrap_or(number);
    let groups: Vec<&str> = number.split(DIGIT_SEPARATORS).collect();
    let is_grouped = groups.iter().enumerate().all(|(index, group)| {
        let fits = index == 0 || group.len() == 3;
        fits && !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit())
    });
    if !is_grouped {
        return Err(format!("{text:?} is not a whole number such as 8 or 10000"));
    }
    groups.concat().parse().map_err(|_| too_large(text))
}

/// A whole number from one up.
pub fn positive<T: TryFrom<NonZeroU64>>(text: &str) -> Result<T, String> {
    let number = NonZeroU64::new(whole(text)?).ok_or("it must be at least 1")?;
    number.try_into().map_err(|_| too_large(text))
}

/// A number of games.
pub fn games(text: &str) -> Result<NonZeroU64, String> {
    let games: NonZeroU64 = positive(text)?;
    if games.get() > 2 * MAX_PAIRS {
        return Err(format!("a test may have at most {} games", 2 * MAX_PAIRS));
    }
    Ok(games)
}

/// A number of games, or `off` for no end.
pub fn read_length(text: &str) -> Result<OrOff<NonZeroU64>, String> {
    or_off(games)(text)
}

/// A whole number of either sign.
pub fn signed(text: &str) -> Result<i32, String> {
    text.parse()
        .map_err(|_| format!("{text:?} is not a whole number such as 1 or -1"))
}

/// A probability, as a fraction or a percentage.
pub fn rate(text: &str) -> Result<f64, String> {
    let rate = match text.strip_suffix('%') {
        Some(percent) => decimal(percent).map(|percent| percent / 100.0),
        None => decimal(text),
    };
    rate.ok_or_else(|| format!("{text:?} is not a rate such as 0.05"))
}

/// A number from 0 to 1.
pub fn fraction(text: &str) -> Result<f64, String> {
    let number = decimal(text).filter(|it| (0.0..=1.0).contains(it));
    number.ok_or_else(|| format!("{text:?} is not a number from 0 to 1, such as 0.1"))
}

/// A 95% error in Elo, with or without its sign.
pub fn precision(text: &str) -> Result<Precision, String> {
    let error = decimal(text.trim_start_matches(['±', '+', '/', '-']).trim());
    let error = error.filter(|_| !text.starts_with('-'));
    let error = error.ok_or_else(|| format!("{text:?} is not an error in Elo such as 5"))?;
    Precision::new(error).map_err(|error| error.to_string())
}

/// A time in milliseconds, which may be zero.
pub fn milliseconds(text: &str) -> Result<Duration, String> {
    let millis: u64 = whole(text.strip_suffix("ms").unwrap_or(text).trim_end())?;
    at_most_a_day(Duration::from_millis(millis))
}

/// A time in seconds, rounded to a millisecond.
pub fn seconds(text: &str) -> Result<Duration, String> {
    let millis = decimal(text.strip_suffix('s').unwrap_or(text))
        .map(|seconds| (seconds * MILLISECONDS_PER_SECOND).round())
        .filter(|&millis| millis >= 1.0)
        .ok_or_else(|| format!("{text:?} is not a number of seconds such as 30 or 0.5"))?;
    #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss)] // Positive; it saturates.
    at_most_a_day(Duration::from_millis(millis as u64))
}

pub fn random_plies(text: &str) -> Result<u32, String> {
    let plies = whole::<u64>(text)?
        .try_into()
        .ok()
        .filter(|&it| it <= MAX_RANDOM_PLIES);
    plies.ok_or(format!("it may be {MAX_RANDOM_PLIES} at most"))
}

/// The size of Syzygy tables.
pub fn pieces(text: &str) -> Result<NonZeroU32, String> {
    let pieces = text
        .parse()
        .ok()
        .filter(|it: &NonZeroU32| (3..=7).contains(&it.get()));
    pieces.ok_or_else(|| format!("{text:?} is not a number of pieces from 3 to 7"))
}

pub fn tune_number(text: &str) -> Result<TestId, String> {
    parsed(text).map_err(|_| format!("{text:?} is not the number of a tune"))
}

#[expect(
    clippy::unnecessary_wraps,
    reason = "the table of settings needs a parser"
)]
pub fn path(input: &Input<'_>) -> Result<PathBuf, String> {
    Ok(resolve_path(input.text, input.folder))
}

/// A path, or [`AUTO`] unless there is a file of that name.
pub fn path_or_auto(input: &Input<'_>) -> Result<PathBuf, String> {
    let path = path(input)?;
    let is_auto = input.eq_ignore_ascii_case(AUTO) && !path.is_file();
    Ok(if is_auto { AUTO.into() } else { path })
}

pub fn path_or_off(input: &Input<'_>) -> Result<OrOff<PathBuf>, String> {
    or_off(|_| path(input))(input)
}

/// A path from `folder`, or from the home folder if it starts with `~`.
pub fn resolve_path(text: &str, folder: &Path) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        // Messages then show the path as it was typed.
        _ if folder == Path::new(".") => text.into(),
        _ => folder.join(text),
    }
}

/// `path` from the root, with its links left as they are.
pub fn absolute(path: &Path) -> PathBuf {
    path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

fn decimal(text: &str) -> Option<f64> {
    let number = text.trim().parse().ok();
    number.filter(|number: &f64| number.is_finite())
}

fn at_most_a_day(wait: Duration) -> Result<Duration, String> {
    if wait > LONGEST_WAIT {
        return Err("it may be a day at most".to_owned());
    }
    Ok(wait)
}

fn too_large(text: &str) -> String {
    format!("{text} is too large")
}
