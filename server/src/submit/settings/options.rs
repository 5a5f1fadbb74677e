//! UCI options as people type them.

use std::num::NonZeroU32;

use elomill_arena::{EngineOption, OptionOrigin};

use super::values;

/// The options that the scheduler reads, which must therefore be plain numbers.
pub const THREADS: &str = "Threads";
pub const HASH: &str = "Hash";

/// Options in the order in which they are set. No two have the same name.
#[derive(Clone, Debug, Default)]
pub struct Options(pub Vec<EngineOption>);

impl Options {
    /// Adds `Name`, `Name=value`, or several of the latter with spaces or commas between them.
    pub fn add_text(&mut self, mut text: &str) -> Result<(), String> {
        while !text.is_empty() {
            let Some((name, rest)) = text.split_once('=') else {
                return self.add(text, None);
            };
            let (value, rest) = split_value(rest.trim());
            self.add(name, Some(value))?;
            text = rest.trim_start_matches(is_separator);
        }
        Ok(())
    }

    /// Adds one option, unless it contradicts an earlier one.
    pub fn add(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        let option = checked(name.trim().trim_matches('"'), value)?;
        match self.0.iter().find(|known| same_name(known, &option)) {
            Some(known) if known.value != option.value => Err(format!(
                "the option {} is given two values; keep one",
                option.name
            )),
            Some(_) => Ok(()),
            None => {
                self.0.push(option);
                Ok(())
            }
        }
    }

    /// Drops `Threads` and `Hash`.
    pub fn forget_resources(&mut self) {
        self.0
            .retain(|option| resource_named(&option.name).is_none());
    }

    /// These options, after those of `lower` that they do not replace.
    pub fn over(&self, lower: &Self) -> Self {
        let mut merged = lower.0.clone();
        for option in &self.0 {
            match merged.iter_mut().find(|known| same_name(known, option)) {
                Some(known) => known.clone_from(option),
                None => merged.push(option.clone()),
            }
        }
        Self(merged)
    }
}

/// `Threads` or `Hash`, if `name` is one of them in any letter case.
pub fn resource_named(name: &str) -> Option<&'static str> {
    let mut resources = [THREADS, HASH].into_iter();
    resources.find(|resource| resource.eq_ignore_ascii_case(name))
}

fn same_name(a: &EngineOption, b: &EngineOption) -> bool {
    a.name.eq_ignore_ascii_case(&b.name)
}

fn is_separator(c: char) -> bool {
    c == ',' || c == ';' || c.is_whitespace()
}

/// Finds where a value ends. Names and values may both hold spaces, so it runs to the end unless
/// it is quoted or another option plainly follows.
fn split_value(text: &str) -> (&str, &str) {
    if let Some(quoted) = text.strip_prefix('"').and_then(|rest| rest.split_once('"')) {
        return quoted;
    }
    let Some((word, rest)) = text.split_once(is_separator) else {
        return (text, "");
    };
    let Some((next_name, _)) = rest.trim_start_matches(is_separator).split_once('=') else {
        return (text, "");
    };
    let is_complete = word.parse::<f64>().is_ok() || values::switch(word).is_ok();
    if is_complete || !next_name.trim().contains(is_separator) {
        (word, rest)
    } else {
        (text, "")
    }
}

fn checked(name: &str, value: Option<&str>) -> Result<EngineOption, String> {
    if name.is_empty() {
        return Err("an option has no name; write it like Hash=16".to_owned());
    }
    let mut texts = value.into_iter().chain([name]);
    if texts.any(|text| text.contains(char::is_control)) {
        return Err(format!(
            "the option {name:?} has a line break or another control character"
        ));
    }
    let (name, value) = match (resource_named(name), value) {
        (Some(name), Some(value)) => {
            let count: NonZeroU32 =
                values::positive(value).map_err(|problem| format!("{name}: {problem}"))?;
            (name, Some(count.to_string()))
        }
        (Some(name), None) => return Err(format!("{name} needs a value, as in {name}=8")),
        (None, value) => (name, value.map(str::to_owned)),
    };
    Ok(EngineOption {
        name: name.to_owned(),
        value,
        origin: OptionOrigin::User,
    })
}
