//! UCI options as people type them.

use std::num::NonZeroU32;

use elomill_arena::{EngineOption, OptionOrigin};
use elomill_proto::validate::MAX_LINE;

use super::parse;

/// The options that the scheduler reads, which must therefore be plain numbers.
pub const THREADS: &str = "Threads";
pub const HASH: &str = "Hash";

const QUOTES: [char; 2] = ['"', '\''];
/// What fastchess, Cute Chess and c-chess-cli put before an option's name.
const RUNNERS_PREFIX: &str = "option.";

/// Options in the order in which they are set. No two have the same name.
#[derive(Clone, Debug, Default)]
pub struct Options(pub Vec<EngineOption>);

impl Options {
    /// Adds `Name`, `Name=value`, or several of the latter with spaces or commas between them.
    /// Quotes may enclose a name, a value or a whole option.
    pub fn add_text(&mut self, mut text: &str) -> Result<(), String> {
        while !text.is_empty() {
            let whole = quoted(text).filter(|(_, rest)| !rest.trim_start().starts_with('='));
            let rest = if let Some((option, rest)) = whole {
                let parts = option.split_once('=');
                let (name, value) = parts.map_or((option, None), |(a, b)| (a, Some(b.trim())));
                self.add(name, value)?;
                rest
            } else if let Some((name, rest)) = text.split_once('=') {
                if let Some((value, rest)) = quoted(rest.trim()) {
                    self.add(name, Some(value))?;
                    rest
                } else {
                    let (value, rest) = split_value(rest.trim());
                    self.push(checked(name, Some(value))?)?;
                    rest
                }
            } else {
                return self.add(text, None);
            };
            text = rest.trim_start_matches(is_separator);
        }
        Ok(())
    }

    /// Adds one option with exactly this value, unless it contradicts an earlier one.
    pub fn add(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        let mut option = checked(name, value)?;
        // A worker splits `a=1,Hash=2` into two options. A leading space tells it not to.
        let has_parts = |value: &&mut String| is_list(value) && value.contains(is_separator);
        if let Some(value) = option.value.as_mut().filter(has_parts) {
            value.insert(0, ' ');
        }
        self.push(option)
    }

    fn push(&mut self, option: EngineOption) -> Result<(), String> {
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

/// What is in the quotes that `text` starts with, and what follows them.
fn quoted(text: &str) -> Option<(&str, &str)> {
    (QUOTES.into_iter()).find_map(|quote| text.strip_prefix(quote)?.split_once(quote))
}

/// Whether a value is itself a list of settings, such as `kind=cpu,lanes=2`.
fn is_list(value: &str) -> bool {
    (value.split(is_separator).next()).is_some_and(|word| word.contains('='))
}

/// Finds where a value ends. Names and values may both hold spaces, so it runs to the end unless
/// another option plainly follows. A list runs on over commas, as only the engine can tell its
/// parts from options.
fn split_value(text: &str) -> (&str, &str) {
    let is_list = is_list(text);
    let mut is_first = true;
    let ends = text.match_indices(is_separator);
    for (end, separator) in ends.take_while(|(end, _)| *end <= MAX_LINE) {
        let (value, rest) = (&text[..end], text[end..].trim_start_matches(is_separator));
        let Some((next_name, _)) = rest.split_once('=') else {
            break;
        };
        let next_name = next_name.trim();
        if resource_named(next_name).is_some()
            || rest.starts_with(RUNNERS_PREFIX)
            || rest.starts_with(QUOTES)
        {
            return (value, rest);
        }
        if is_first && (!is_list || separator.trim().is_empty()) {
            is_first = false;
            let is_complete = value.parse::<f64>().is_ok() || parse::switch(value).is_ok();
            if is_complete || !next_name.contains(is_separator) {
                return (value.trim_end_matches(is_separator), rest);
            }
        }
    }
    (text, "")
}

fn checked(name: &str, value: Option<&str>) -> Result<EngineOption, String> {
    let name = name.trim().trim_matches(QUOTES);
    let name = name.strip_prefix(RUNNERS_PREFIX).unwrap_or(name);
    let name = name.trim_matches(QUOTES);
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
                parse::positive(value).map_err(|problem| format!("{name}: {problem}"))?;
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

/// The options in `text`, as the setting `option` reads them.
pub fn read_options(text: &str) -> Result<Vec<EngineOption>, String> {
    let mut options = Options::default();
    options.add_text(text.trim()).map(|()| options.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_other_runners_spellings_are_read() {
        for (typed, expected) in [
            ("B=kind=cpu,lanes=2", "B:kind=cpu,lanes=2"),
            ("A=1,B=a=1;b=2,Hash=8,C=x", "A:1|B:a=1;b=2|Hash:8|C:x"),
            ("B=a=1,b=2 C=3", "B:a=1,b=2|C:3"),
            ("B=a=1, C=3", "B:a=1|C:3"),
            ("Style=wild,C=3", "Style:wild|C:3"),
            ("B=\"a=1,threads=2\"", "B: a=1,threads=2"),
            ("Net=my net.bin Threads=2", "Net:my net.bin|Threads:2"),
            (
                "option.Style=wild option.Move Overhead=10 option.hash=8",
                "Style:wild|Move Overhead:10|Hash:8",
            ),
            (
                "Style=wild \"Move Overhead=10\" 'Eval File'='a b' \"option.Net=c d\"",
                "Style:wild|Move Overhead:10|Eval File:a b|Net:c d",
            ),
            (
                "'Clear Hash' option.\"Skill Level\"=3",
                "Clear Hash:|Skill Level:3",
            ),
        ] {
            let mut options = Options::default();
            options.add_text(typed).unwrap();
            let show = |it: EngineOption| format!("{}:{}", it.name, it.value.unwrap_or_default());
            let options: Vec<_> = options.0.into_iter().map(show).collect();
            assert_eq!(options.join("|"), expected, "{typed}");
        }
    }
}
