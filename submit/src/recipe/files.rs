//! A project's files, and telling its engine from its other programs.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use elomill_proto::internal::is_aside;

use crate::os;

type Reader<'a> = &'a dyn Fn(&Path) -> Option<Vec<u8>>;

/// The files of a source or a working tree, by their paths from its root.
pub struct Files<'a> {
    paths: BTreeSet<&'a Path>,
    /// Gives nothing for what is no regular file.
    pub read: Reader<'a>,
}

impl<'a> Files<'a> {
    pub fn new(paths: impl Iterator<Item = &'a Path>, read: Reader<'a>) -> Self {
        let paths = paths.collect();
        Self { paths, read }
    }

    pub fn has(&self, path: &Path) -> bool {
        self.paths.contains(path)
    }

    /// A file's content, which is empty if it cannot be read.
    pub fn text(&self, path: &Path) -> String {
        String::from_utf8_lossy(&(self.read)(path).unwrap_or_default()).into_owned()
    }

    /// The files under `folder`, by their paths from there.
    pub fn under(&self, folder: &Path) -> impl Iterator<Item = &'a Path> {
        (self.paths.iter()).filter_map(move |&path| path.strip_prefix(folder).ok())
    }

    /// Those of them with this extension.
    pub fn with_extension(&self, folder: &Path, wanted: &str) -> impl Iterator<Item = &'a Path> {
        (self.under(folder)).filter(move |path| path.extension().is_some_and(|it| it == wanted))
    }
}

/// Of programs with their source text, those that are most likely to be the engine.
pub fn likeliest<'a>(programs: impl Iterator<Item = (&'a Path, String)>) -> Vec<&'a Path> {
    let scored = programs.map(|(path, text)| {
        let text = text.to_lowercase();
        let mut words = text.split(|c: char| !c.is_alphabetic());
        let mentions_uci = words.any(|word| word.starts_with("uci"));
        let depth = Reverse(path.iter().count());
        let answers_uci = text.contains("uciok");
        ((!is_aside(path), answers_uci, mentions_uci, depth), path)
    });
    let scored: BTreeSet<_> = scored.collect();
    let best = scored.last().map(|(score, _)| *score);
    let winners = scored.iter().filter(|(score, _)| Some(*score) == best);
    winners.map(|(_, path)| *path).collect()
}

/// `path` as one argument for both `sh` and `cmd`, unless either could take it for more than text.
pub fn word(path: &Path) -> Option<String> {
    let text = String::from_utf8(os::path_to_bytes(path)).ok()?;
    let is_plain = |c: char| c.is_alphanumeric() || " ._-+/".contains(c);
    (text.chars().all(is_plain) && !text.starts_with('-')).then(|| match text.as_str() {
        "" => ".".to_owned(),
        _ if text.contains(' ') => format!("\"{text}\""),
        _ => text,
    })
}
