//! The options that `uci` declares and `setoption` sets.

use std::{fmt, ops::RangeInclusive, str::FromStr, sync::Arc, time::Duration};

use super::UciError;
use crate::{
    chess::Notation,
    eval::nnue::Weights,
    search::{Feature, TUNABLES, Table, Tunable},
};

pub const DEFAULT_OVERHEAD_MS: u64 = 10;
/// The value of `EvalFile` that names no file.
const BUILT_IN: &str = "<empty>";

/// The value of `Without` that names no feature.
const NOTHING: &str = "Nothing";

/// An option with a checked value.
#[derive(Clone)]
pub enum Setting {
    Hash {
        megabytes: usize,
    },
    ClearHash,
    Threads(usize),
    Lines(usize),
    Tunable(&'static Tunable, i32),
    Network(Arc<Weights>),
    UseNetwork(bool),
    UseAvx2(bool),
    Without(Option<Feature>),
    MoveOverhead(Duration),
    Notation(Notation),
    /// Declared for the interface's sake, with nothing to change here.
    Ignored,
}

/// An option's type, and how its value becomes a setting.
enum Kind {
    Spin {
        default: u64,
        range: RangeInclusive<u64>,
        setting: fn(u64) -> Setting,
    },
    /// With its default.
    Check(bool, fn(bool) -> Setting),
    NetworkFile,
    Feature,
    Button(Setting),
}

static OPTIONS: [(&str, Kind); 11] = [
    (
        "Hash",
        Kind::Spin {
            default: Table::DEFAULT_MEGABYTES as u64,
            range: 1..=65_536,
            setting: |megabytes| Setting::Hash {
                megabytes: megabytes.try_into().unwrap_or(usize::MAX),
            },
        },
    ),
    (
        "Threads",
        Kind::Spin {
            default: 1,
            range: 1..=1024,
            setting: |threads| Setting::Threads(threads.try_into().unwrap_or(1)),
        },
    ),
    (
        "MultiPV",
        Kind::Spin {
            default: 1,
            range: 1..=256,
            setting: |lines| Setting::Lines(lines.try_into().unwrap_or(1)),
        },
    ),
    ("Clear Hash", Kind::Button(Setting::ClearHash)),
    (
        "Move Overhead",
        Kind::Spin {
            default: DEFAULT_OVERHEAD_MS,
            range: 0..=5_000,
            setting: |ms| Setting::MoveOverhead(Duration::from_millis(ms)),
        },
    ),
    ("EvalFile", Kind::NetworkFile),
    ("Use NNUE", Kind::Check(true, Setting::UseNetwork)),
    ("Use AVX2", Kind::Check(true, Setting::UseAvx2)),
    ("Without", Kind::Feature),
    ("Ponder", Kind::Check(false, |_| Setting::Ignored)),
    (
        "UCI_Chess960",
        Kind::Check(false, |on| {
            Setting::Notation(if on {
                Notation::Chess960
            } else {
                Notation::Standard
            })
        }),
    ),
];

/// The `option` lines of the answer to `uci`.
pub fn declarations() -> impl Iterator<Item = String> {
    let options = OPTIONS.iter().map(|(name, kind)| match kind {
        Kind::Spin { default, range, .. } => spin(name, default, range.start(), range.end()),
        Kind::Check(default, _) => format!("option name {name} type check default {default}"),
        Kind::NetworkFile => format!("option name {name} type string default {BUILT_IN}"),
        Kind::Feature => (Feature::ALL.iter()).fold(
            format!("option name {name} type combo default {NOTHING} var {NOTHING}"),
            |line, (feature, _)| line + " var " + feature,
        ),
        Kind::Button(_) => format!("option name {name} type button"),
    });
    options.chain((TUNABLES.iter()).map(|it| spin(it.name, it.default, it.min, it.max)))
}

fn spin<T: fmt::Display>(name: &str, default: T, min: T, max: T) -> String {
    format!("option name {name} type spin default {default} min {min} max {max}")
}

impl Setting {
    /// Case matters only in a path.
    pub fn parse(name: &str, value: &str) -> Result<Self, UciError> {
        if let Some(tunable) = TUNABLES
            .iter()
            .find(|it| it.name.eq_ignore_ascii_case(name))
        {
            let number = number_in(&(tunable.min..=tunable.max), tunable.name, value)?;
            return Ok(Self::Tunable(tunable, number));
        }
        let option = OPTIONS
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name));
        let (name, kind) = option.ok_or_else(|| UciError::UnknownOption(name.into()))?;
        match kind {
            Kind::Spin { range, setting, .. } => number_in(range, name, value).map(setting),
            Kind::NetworkFile => network(value).map(Setting::Network),
            Kind::Feature if value.eq_ignore_ascii_case(NOTHING) => Ok(Self::Without(None)),
            Kind::Feature => (Feature::ALL.iter())
                .find(|(known, _)| known.eq_ignore_ascii_case(value))
                .map(|&(_, feature)| Self::Without(Some(feature)))
                .ok_or_else(|| UciError::bad_value(name, "one of the values that uci lists")),
            Kind::Check(_, setting) => {
                let on = value.to_ascii_lowercase().parse();
                on.map(setting)
                    .map_err(|_| UciError::bad_value(name, "true or false"))
            }
            Kind::Button(setting) => Ok(setting.clone()),
        }
    }
}

fn network(path: &str) -> Result<Arc<Weights>, UciError> {
    let network = match path {
        "" | BUILT_IN => Weights::built_in(),
        _ => Weights::read(path.as_ref()).map(Arc::new),
    };
    network.map_err(|error| UciError::Network(path.into(), error))
}

/// Reads the `value` of something called `name`.
pub fn number_in<T>(range: &RangeInclusive<T>, name: &str, value: &str) -> Result<T, UciError>
where
    T: FromStr + PartialOrd + fmt::Display,
{
    let number = value.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| {
        UciError::bad_value(
            name,
            format!("a number from {} to {}", range.start(), range.end()),
        )
    })
}
