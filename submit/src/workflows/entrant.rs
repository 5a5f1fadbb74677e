//! One engine of a race, a gauntlet or a tournament, as users write it.

use std::path::Path;

use elomill_arena::Side;

use super::words::{Words, words};
use crate::builder::TestBuilder;
use crate::{KEYS, Settings, SubmitError, labels, os};

/// A variant, an opponent or a player: a ref, a patch or a program, and any settings of its own.
pub struct Entrant {
    pub label: String,
    pub settings: Settings,
}

impl Entrant {
    pub fn read(builder: &TestBuilder<'_>, side: Side, text: &str) -> Result<Self, SubmitError> {
        let words = if !builder.is_for_form() && Path::new(text).is_file() {
            vec![(None, text.to_owned())]
        } else {
            words(&side.to_string(), text)?
        };
        let (mut settings, mut label, mut name) = (Settings::default(), Vec::new(), None);
        let has_repo = words.iter().any(|(key, _)| key.as_deref() == Some("repo"));
        let words = with_whole_names(builder, words, has_repo || builder.has_other_repository);
        for (key, value) in words {
            let (suffix, value, shown) = match key.as_deref() {
                Some("name") => {
                    name = Some(value);
                    continue;
                }
                Some("repo") => (
                    "-repo".to_owned(),
                    value.clone(),
                    labels::file_stem(value.as_ref()),
                ),
                Some("ref") => (String::new(), value.clone(), value),
                // Only a setting's exact name is a setting, so `Depth=4` is a UCI option.
                Some(key) if KEYS.iter().any(|it| it.name == format!("{side}-{key}")) => {
                    (format!("-{key}"), value.clone(), format!("{key}={value}"))
                }
                Some(key) => (
                    "-option".to_owned(),
                    format!("{key}={value}"),
                    format!("{key}={value}"),
                ),
                None => match kind_of(builder, &value, has_repo) {
                    "" => (String::new(), value.clone(), value),
                    file => (
                        file.to_owned(),
                        value.clone(),
                        labels::file_name(value.as_ref()),
                    ),
                },
            };
            builder.set(&mut settings, &format!("{side}{suffix}"), &value)?;
            label.push(shown);
        }
        Ok(Self {
            label: name.unwrap_or(label.join(" ")),
            settings,
        })
    }
}

/// Joins `Skill` and `Level=3` again, if the first begins with a capital and names no engine. If
/// the engine `is_elsewhere` than in the main repository, the first bare word is taken for its ref.
fn with_whole_names(builder: &TestBuilder<'_>, words: Words, is_elsewhere: bool) -> Words {
    let first = words.iter().find(|(key, _)| key.is_none()).cloned();
    let is_engine = |word: &str| {
        if is_elsewhere {
            return first.as_ref().is_some_and(|it| it.1 == word);
        }
        let is_here = || Path::new(word).exists() || which::which(word).is_ok();
        (!builder.is_for_form() && is_here())
            || (builder.repository()).is_ok_and(|it| it.resolve("ref", word).is_ok())
    };
    let mut joined = Words::new();
    for (key, word) in words.into_iter().rev() {
        let starts_name = key.is_none() && word.starts_with(char::is_uppercase);
        match joined.last_mut() {
            Some((Some(name), _))
                if starts_name && name.starts_with(char::is_uppercase) && !is_engine(&word) =>
            {
                *name = format!("{word} {name}");
            }
            _ => joined.push((key, word)),
        }
    }
    joined.into_iter().rev().collect()
}

/// The suffix of the setting that a word without `=` stands for. A word that matches nothing is
/// taken for a ref, because the error for an unknown ref suggests similar ones.
fn kind_of(builder: &TestBuilder<'_>, word: &str, has_repo: bool) -> &'static str {
    let path = Path::new(word);
    let is_patch = path
        .extension()
        .is_some_and(|it| it == "patch" || it == "diff");
    let repository = || builder.repository().ok();
    if builder.is_for_form() {
        ""
    } else if is_patch || (path.is_file() && !os::is_executable(path)) {
        "-patch"
    } else if word.starts_with(['.', '~']) || path.has_root() {
        "-cmd"
    } else if has_repo || repository().is_some_and(|it| it.resolve("ref", word).is_ok()) {
        ""
    } else if path.is_file()
        || path.parent().is_some_and(Path::is_dir)
        || which::which(word).is_ok()
        || repository().is_none()
    {
        "-cmd"
    } else {
        ""
    }
}
