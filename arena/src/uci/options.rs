//! Matching the options that a test asks for with those that an engine declares.

use super::message;
use super::tail::printable;
use crate::{EngineOption, OptionOrigin, Variant, closest};

const CHESS960: &str = "UCI_Chess960";
const OWN_BOOK: &str = "OwnBook";

/// An option that the engine cannot take.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum OptionError {
    #[error("has no option {name:?}; {remedy}")]
    Unknown { name: String, remedy: String },
    #[error("cannot set option {name:?} to {value:?}; give it {expected}")]
    BadValue {
        name: String,
        value: String,
        expected: String,
    },
    #[error("refused option {name:?}, and would play without it: {words}")]
    Refused { name: String, words: String },
    #[error("answered its options with an error, and would play without them: {0}")]
    RefusedSome(String),
    #[error("needs a value for option {0:?}; write it as {0}=VALUE")]
    NoValue(String),
    #[error("has no {CHESS960} option, so it cannot play Chess960; test it in standard chess")]
    NoChess960,
    #[error("gets {CHESS960} from the test's variant; drop that option, and use --chess960 or not")]
    VariantConflict,
}

/// An option as the engine declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// Its name, in the engine's spelling.
    pub name: String,
    /// The values that it takes.
    pub kind: Kind,
}

/// The type of an option.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are those of UCI")]
pub enum Kind {
    Button,
    Check,
    Spin {
        min: i128,
        max: i128,
        default: Option<i128>,
    },
    Combo(Vec<String>),
    /// A string, or a declaration too odd to check values against.
    Text,
}

impl Declaration {
    /// Reads an `option` line.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let words: Vec<_> = message::arguments(line, b"option")?
            .map(printable)
            .collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let ["name", words @ ..] = &words[..] else {
            return None;
        };
        // The word `type` may also be part of the name.
        let starts_type = |pair: &[&str]| {
            matches!(
                pair,
                ["type", "button" | "check" | "spin" | "combo" | "string"]
            )
        };
        let end = (words.windows(2).position(starts_type))
            .or_else(|| words.iter().position(|&word| word == "type"))?;
        Some(Self {
            name: words[..end].join(" "),
            kind: Kind::parse(&words[end + 1..]).unwrap_or(Kind::Text),
        })
    }

    /// The `setoption` line, with the engine's own spelling of the name and of a choice.
    fn command(&self, value: Option<&str>) -> Result<String, OptionError> {
        let name = &self.name;
        if self.kind == Kind::Button {
            return Ok(format!("setoption name {name}"));
        }
        let value = value.ok_or_else(|| OptionError::NoValue(name.clone()))?;
        match self.kind.accept(value.trim()) {
            Ok(value) => Ok(format!("setoption name {name} value {value}")),
            Err(expected) => Err(OptionError::BadValue {
                name: name.clone(),
                value: value.to_owned(),
                expected,
            }),
        }
    }
}

impl Kind {
    fn parse(words: &[&str]) -> Option<Self> {
        let bound = |key| {
            words.windows(2).find(|pair| pair[0] == key)?[1]
                .parse()
                .ok()
        };
        match *words.first()? {
            "button" => Some(Self::Button),
            "check" => Some(Self::Check),
            "spin" => Some(Self::Spin {
                min: bound("min")?,
                max: bound("max")?,
                default: bound("default"),
            }),
            "combo" if words.contains(&"var") => {
                let choices = words.split(|&word| word == "var").skip(1);
                Some(Self::Combo(choices.map(|words| words.join(" ")).collect()))
            }
            _ => None,
        }
    }

    /// The value as the engine expects it, or a description of the values that it takes.
    fn accept(&self, value: &str) -> Result<String, String> {
        match self {
            Self::Check => (value.to_ascii_lowercase().parse::<bool>())
                .map(|flag| flag.to_string())
                .map_err(|_| "true or false".to_owned()),
            Self::Spin { min, max, .. } => (value.parse::<i128>().ok())
                .filter(|number| (min..=max).contains(&number))
                .map(|number| number.to_string())
                .ok_or_else(|| format!("a whole number from {min} to {max}")),
            Self::Combo(choices) => (choices.iter().find(|choice| same_words(choice, value)))
                .cloned()
                .ok_or_else(|| format!("one of {}", choices.join(", "))),
            _ if value.contains(char::is_control) => Err("one line of plain text".to_owned()),
            Self::Text | Self::Button => Ok(value.to_owned()),
        }
    }

    /// The number nearest to `value` among those that the engine takes.
    fn nearest(&self, value: &str) -> Option<i128> {
        let wanted: i128 = value.parse().ok()?;
        let candidates = match self {
            Self::Spin { min, max, .. } if min <= max => vec![*min, *max],
            Self::Combo(choices) => choices.iter().flat_map(|it| it.parse()).collect(),
            _ => return None,
        };
        candidates.into_iter().min_by_key(|it| it.abs_diff(wanted))
    }
}

/// Adapts a test's options to those that the engine declares, and adds to `warnings` where the
/// result may surprise the user.
pub(super) fn fitted(
    declared: &[Declaration],
    wanted: &[EngineOption],
    warnings: &mut Vec<String>,
) -> Vec<EngineOption> {
    let mut options = Vec::new();
    for option in wanted.iter().filter(|it| !is_overridden(it, wanted)) {
        let (Some(known), Some(value)) = (find(declared, &option.name), &option.value) else {
            options.push(option.clone());
            continue;
        };
        let name = &known.name;
        match (option.origin, known.kind.accept(value.trim())) {
            (OptionOrigin::User, _) => options.extend(split(declared, name, value, warnings)),
            (OptionOrigin::Default, Ok(_)) => options.push(option.clone()),
            (OptionOrigin::Default, Err(_)) => {
                let nearest = known.kind.nearest(value).map(|number| number.to_string());
                let instead = nearest.as_deref().unwrap_or("its own");
                warnings.push(format!(
                    "does not take the default {name}={value}, so it plays with {instead}"
                ));
                options.extend(nearest.map(|value| EngineOption::preferred(name, &value)));
            }
        }
    }
    // Moves from an engine's own book would take the place of the search that is being tested.
    let has_book = find(declared, OWN_BOOK).is_some_and(|known| known.kind == Kind::Check);
    if has_book && !options.iter().any(|it| same_words(&it.name, OWN_BOOK)) {
        options.push(EngineOption::preferred(OWN_BOOK, "false"));
    }
    options
}

/// Reads `Backend=kind=cpu,lanes=2` as two options if the engine has `lanes`, and otherwise as one.
/// Only a value with `=` in its first word is split; a space before a value keeps it whole.
fn split(
    declared: &[Declaration],
    name: &str,
    value: &str,
    warnings: &mut Vec<String>,
) -> Vec<EngineOption> {
    let is_separator = |c: char| matches!(c, ',' | ';' | ' ');
    let is_list = (value.split(is_separator).next()).is_some_and(|word| word.contains('='));
    // Threads and Hash are never split off here. The scheduler needs them to allot cores and
    // memory, so submission has already split off any that the user meant as options.
    let is_resource = |name| same_words(name, "Threads") || same_words(name, "Hash");
    let next_in = |text: &str| {
        text.match_indices(is_separator).find_map(|(end, _)| {
            let (next, rest) = text[end + 1..].split_once('=')?;
            let next = &find(declared, next)?.name;
            (!is_resource(next)).then(|| (end, next, text.len() - rest.len()))
        })
    };
    let (mut options, mut name, mut rest) = (Vec::new(), name, value);
    while let Some((end, next, start)) = next_in(rest).filter(|_| !value.starts_with(' ')) {
        if !is_list {
            warnings.push(format!(
                "gets {next} as a part of the value of {name}; to set it, give it alone"
            ));
            break;
        }
        let value = rest[..end].trim_end_matches(is_separator);
        options.push(EngineOption::named(name, value));
        (name, rest) = (next, &rest[start..]);
    }
    options.push(EngineOption::named(name, rest));
    options
}

pub(crate) fn find<'a>(declared: &'a [Declaration], name: &str) -> Option<&'a Declaration> {
    declared.iter().find(|known| same_words(&known.name, name))
}

/// The `setoption` lines that give an engine the `wanted` options and the variant.
pub(super) fn commands(
    declared: &[Declaration],
    wanted: &[EngineOption],
    variant: Variant,
) -> Result<Vec<String>, OptionError> {
    let mut options: Vec<_> = wanted.iter().collect();
    // Threads goes first, because engines clear a new hash table with the threads that they have
    // then, and a large one is slow to clear with one.
    options.sort_by_key(|option| !same_words(&option.name, "Threads"));

    let mut commands = Vec::new();
    for option in options {
        if same_words(&option.name, CHESS960) {
            check_agreement(option, variant)?;
        } else if let Some(declaration) = find(declared, &option.name) {
            commands.push(declaration.command(option.value.as_deref())?);
        } else if option.origin == OptionOrigin::User {
            return Err(unknown(&option.name, declared));
        }
    }
    if variant == Variant::Chess960 {
        let declaration = find(declared, CHESS960).ok_or(OptionError::NoChess960)?;
        commands.push(declaration.command(Some("true"))?);
    }
    Ok(commands)
}

fn is_overridden(option: &EngineOption, all: &[EngineOption]) -> bool {
    let overrides = |other: &EngineOption| {
        other.origin == OptionOrigin::User && same_words(&other.name, &option.name)
    };
    option.origin == OptionOrigin::Default && all.iter().any(overrides)
}

/// Refuses a `UCI_Chess960` that contradicts the variant, with which the engine would misread
/// castling moves.
fn check_agreement(chess960: &EngineOption, variant: Variant) -> Result<(), OptionError> {
    let expected = (variant == Variant::Chess960).to_string();
    match &chess960.value {
        Some(value) if same_words(value, &expected) => Ok(()),
        _ => Err(OptionError::VariantConflict),
    }
}

fn unknown(name: &str, declared: &[Declaration]) -> OptionError {
    const MOST_LISTED: usize = 30;
    let names: Vec<_> = declared.iter().map(|known| known.name.as_str()).collect();
    let remedy = match closest(name, names.iter().copied()) {
        Some(guess) => format!("did you mean {guess:?}?"),
        None if names.is_empty() => "it has no options at all".to_owned(),
        None => {
            let listed = &names[..names.len().min(MOST_LISTED)];
            format!("its options include {}", listed.join(", "))
        }
    };
    let name = name.to_owned();
    OptionError::Unknown { name, remedy }
}

/// Equality but for letter case and the amount of white space.
pub(crate) fn same_words(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| text.split_whitespace().map(str::to_lowercase));
    a.eq(b)
}

#[cfg(test)]
mod tests;
