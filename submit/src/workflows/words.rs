//! The text of a stage or an entrant, split into settings.

use crate::{SettingError, SubmitError, os};

pub type Words = Vec<(Option<String>, String)>;

/// The words of `text` as a shell would split them, each as a name and a value if it has both.
pub fn words(key: &str, text: &str) -> Result<Words, SubmitError> {
    let words = os::split_words(text).filter(|words| !words.is_empty());
    let words = words.ok_or_else(|| SettingError::new(key, "it is empty, or has an open quote"))?;
    let split = |word: String| match word.split_once('=') {
        Some((name, value)) => (Some(name.to_owned()), value.to_owned()),
        None => (None, word),
    };
    Ok(words.into_iter().map(split).collect())
}
