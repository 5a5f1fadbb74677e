//! The options that `uci` declares and `setoption` sets.

use std::{fmt, ops::RangeInclusive, str::FromStr, sync::Arc, time::Duration};

use super::UciError;
use crate::{
    chess::Notation,
    eval::nnue::Weights,
    human::{LEVELS, Level, Style, policy::Policy},
    search::{Feature, TUNABLES, Table, Tunable},
};

pub const DEFAULT_OVERHEAD_MS: u64 = 10;
/// The value of a file's option that names none.
const BUILT_IN: &str = "<empty>";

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
    UseTree(bool),
    Policy(Arc<Policy>),
    Level(Option<Level>),
    Temperature(u16),
    Seed(u64),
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
    File(fn(Option<&str>) -> Result<Setting, UciError>),
    /// The values, with the default first.
    Combo(fn() -> Vec<(&'static str, Setting)>),
    Button(Setting),
}

static OPTIONS: [(&str, Kind); 16] = [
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
    ("EvalFile", Kind::File(network)),
    ("Use NNUE", Kind::Check(true, Setting::UseNetwork)),
    ("Use AVX2", Kind::Check(true, Setting::UseAvx2)),
    (
        "Without",
        Kind::Combo(|| choices("Nothing", Feature::ALL, Setting::Without)),
    ),
    (
        "Search",
        Kind::Combo(|| {
            vec![
                ("AlphaBeta", Setting::UseTree(false)),
                ("MCTS", Setting::UseTree(true)),
            ]
        }),
    ),
    (
        "Level",
        Kind::Combo(|| choices("None", &LEVELS, Setting::Level)),
    ),
    (
        "Temperature",
        Kind::Spin {
            default: 0,
            range: 0..=1000,
            setting: |hundredths| Setting::Temperature(hundredths.try_into().unwrap_or(0)),
        },
    ),
    (
        "Seed",
        Kind::Spin {
            default: Style::DEFAULT_SEED,
            range: 0..=i32::MAX as u64,
            setting: Setting::Seed,
        },
    ),
    ("PolicyFile", Kind::File(policy)),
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
        Kind::File(_) => format!("option name {name} type string default {BUILT_IN}"),
        Kind::Combo(choices) => (choices().iter()).fold(
            format!("option name {name} type combo default {}", choices()[0].0),
            |line, (value, _)| line + " var " + value,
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
            Kind::File(read) => read(Some(value).filter(|path| !["", BUILT_IN].contains(path))),
            Kind::Combo(choices) => (choices().into_iter())
                .find(|(known, _)| known.eq_ignore_ascii_case(value))
                .map(|(_, setting)| setting)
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

/// The values of an option that chooses one of `named`, or `none`.
fn choices<T: Copy>(
    none: &'static str,
    named: &[(&'static str, T)],
    setting: fn(Option<T>) -> Setting,
) -> Vec<(&'static str, Setting)> {
    let named = named.iter().map(|&(name, it)| (name, setting(Some(it))));
    [(none, setting(None))].into_iter().chain(named).collect()
}

fn network(path: Option<&str>) -> Result<Setting, UciError> {
    let network = path.map_or_else(Weights::built_in, |it| {
        Weights::read(it.as_ref()).map(Arc::new)
    });
    let network = network.map(Setting::Network);
    network.map_err(|error| UciError::Network(path.unwrap_or(BUILT_IN).into(), error))
}

fn policy(path: Option<&str>) -> Result<Setting, UciError> {
    let Some(path) = path else {
        return Ok(Setting::Policy(Policy::built_in()));
    };
    Policy::read(path.as_ref())
        .map(Setting::Policy)
        .map_err(|reason| {
            UciError::bad_value(
                "PolicyFile",
                format!("a policy, and cannot use {path:?}: {reason}"),
            )
        })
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
