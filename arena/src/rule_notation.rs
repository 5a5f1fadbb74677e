//! Adjudication rules in the `key=value` notation of other match runners.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use crate::{DrawRule, Resign, ResignRule, closest};

/// Above any real count of moves or centipawns, and far from overflow.
const MAX_VALUE: u32 = 1_000_000;

/// Text that is not an adjudication rule.
#[derive(Debug, thiserror::Error)]
#[error("{text:?} is not an adjudication rule such as \"{example}\": {problem}")]
pub struct RuleError {
    text: String,
    problem: Problem,
    example: &'static str,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("{0:?} is not of the form key=value")]
    NotAPair(String),
    #[error("{0:?} is not one of its keys")]
    Unknown(String),
    #[error("{0:?} is not one of its keys; did you mean `{1}`?")]
    Misspelt(String, &'static str),
    #[error("`{0}` is given twice")]
    Twice(String),
    #[error("`{0}` is missing")]
    Missing(&'static str),
    #[error("`{0}` must be a whole number from {1} to {MAX_VALUE}")]
    Range(&'static str, u32),
    #[error("`twosided` must be true or false")]
    Sides,
    #[error("this resignation needs both engines to agree, so `twosided` can only be true")]
    OneSided,
}

/// The `key=value` pairs of a rule, in lower case.
struct Fields(Vec<(String, String)>);

impl Fields {
    fn read(text: &str, keys: &[&'static str]) -> Result<Self, Problem> {
        let tight: Vec<_> = text.split('=').map(str::trim).collect();
        let text = tight.join("=").to_ascii_lowercase();
        let mut fields = Self(Vec::new());
        let words = text.split(|c: char| c == ',' || c.is_whitespace());
        for word in words.filter(|word| !word.is_empty()) {
            let (key, value) = word
                .split_once('=')
                .ok_or_else(|| Problem::NotAPair(word.to_owned()))?;
            if !keys.contains(&key) {
                return Err(match closest(key, keys.iter().copied()) {
                    Some(known) => Problem::Misspelt(key.to_owned(), known),
                    None => Problem::Unknown(key.to_owned()),
                });
            }
            if fields.get(key).is_some() {
                return Err(Problem::Twice(key.to_owned()));
            }
            fields.0.push((key.to_owned(), value.to_owned()));
        }
        Ok(fields)
    }

    fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.0.iter().find(|(name, _)| name == key)?;
        Some(value)
    }

    fn number(&self, key: &'static str, min: u32) -> Result<u32, Problem> {
        let number = self.get(key).ok_or(Problem::Missing(key))?.parse().ok();
        number
            .filter(|number| (min..=MAX_VALUE).contains(number))
            .ok_or(Problem::Range(key, min))
    }

    fn positive(&self, key: &'static str) -> Result<NonZeroU32, Problem> {
        NonZeroU32::new(self.number(key, 1)?).ok_or(Problem::Range(key, 1))
    }
}

fn resign(text: &str) -> Result<Resign, Problem> {
    let fields = Fields::read(text, &["movecount", "score", "twosided"])?;
    let two_sided = fields.get("twosided").map_or(Ok(true), str::parse::<bool>);
    Ok(Resign {
        one_sided: !two_sided.map_err(|_| Problem::Sides)?,
        rule: ResignRule {
            move_count: fields.positive("movecount")?,
            score: fields.number("score", 1)?,
        },
    })
}

fn resign_error(text: &str, problem: Problem) -> RuleError {
    RuleError {
        text: text.to_owned(),
        problem,
        example: "movecount=3 score=600",
    }
}

fn draw_rule(text: &str) -> Result<DrawRule, Problem> {
    let fields = Fields::read(text, &["movenumber", "movecount", "score"])?;
    Ok(DrawRule {
        move_number: fields.number("movenumber", 0)?,
        move_count: fields.positive("movecount")?,
        score: fields.number("score", 0)?,
    })
}

impl FromStr for Resign {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        resign(text).map_err(|problem| resign_error(text, problem))
    }
}

impl FromStr for ResignRule {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let Resign { rule, one_sided } = text.parse()?;
        let rule = Some(rule).filter(|_| !one_sided);
        rule.ok_or_else(|| resign_error(text, Problem::OneSided))
    }
}

impl FromStr for DrawRule {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        draw_rule(text).map_err(|problem| RuleError {
            text: text.to_owned(),
            problem,
            example: "movenumber=34 movecount=8 score=20",
        })
    }
}

impl fmt::Display for ResignRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "movecount={} score={}", self.move_count, self.score)
    }
}

impl fmt::Display for Resign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides = if self.one_sided {
            " twosided=false"
        } else {
            ""
        };
        write!(f, "{}{sides}", self.rule)
    }
}

impl fmt::Display for DrawRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "movenumber={} ", self.move_number)?;
        write!(f, "movecount={} score={}", self.move_count, self.score)
    }
}
