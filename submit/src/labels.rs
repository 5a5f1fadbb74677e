//! Names and labels that fit on a line.

use std::path::Path;

use elomill_model::Origin;

/// At up to four bytes each, this many fit in a line of the protocol.
const MAX_CHARACTERS: usize = 200;
const MAX_FILES_LISTED: usize = 8;

/// Notes that the engine differs from its commit, whose bench then no longer holds.
pub fn add_change(origin: &mut Origin, change: &str) {
    origin.label = clean(&[&origin.label, Origin::CHANGE_MARK, change].concat());
    origin.bench = None;
}

/// `text` on one line.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_control() || c.is_whitespace());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// `text` on one line of at most [`MAX_CHARACTERS`].
pub fn clean(text: &str) -> String {
    let line = one_line(text);
    match line.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// The last part of `path`.
pub fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.replace(char::is_control, "_")
}

/// The last part of `path`, without its extension.
pub fn file_stem(path: &Path) -> String {
    clean(&path.file_stem().unwrap_or_default().to_string_lossy())
}

/// The first few of `paths`, and how many more there are.
pub fn listed(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let mut paths = paths.into_iter();
    let first = paths.by_ref().take(MAX_FILES_LISTED);
    let names: Vec<_> = first
        .map(|it| clean(&it.as_ref().to_string_lossy()))
        .collect();
    match paths.count() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

/// `text` on one line as a TOML string, whose escapes include those of JSON.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(one_line(text)).to_string()
}
