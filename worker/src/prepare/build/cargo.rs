//! Cargo's output: the engine among its executables, and its intermediate files.

use std::path::{Path, PathBuf};
use std::{collections::BTreeMap, io};

use serde_json::Value;

use crate::prepare::tree::{Tree, remove_if_there};

/// Cargo leaves this file in the folder of each profile, beside its intermediate files.
const CARGO_MARK: &str = ".cargo-lock";
const CARGO_INTERMEDIATES: [&str; 4] = [".fingerprint", "build", "deps", "incremental"];

/// The binary targets that Cargo's JSON messages have named, with their executables.
#[derive(Default)]
pub struct Artifacts(BTreeMap<String, PathBuf>);

impl Artifacts {
    /// Takes in a line of `cargo build --message-format=json`.
    pub fn read(&mut self, line: &str) {
        let message: Value = serde_json::from_str(line).unwrap_or_default();
        if message["target"]["kind"][0] == "bin"
            && let Some(name) = message["target"]["name"].as_str()
            && let Some(executable) = message["executable"].as_str()
        {
            self.0.insert(name.to_owned(), executable.into());
        }
    }

    /// The only executable, or else the one that `cargo run` would run.
    pub fn choose(mut self, metadata: impl FnOnce() -> String) -> Result<PathBuf, String> {
        if self.0.len() > 1
            && let Some(name) = default_run(&metadata())
            && let Some(executable) = self.0.remove(&name)
        {
            return Ok(executable);
        }
        let names = self.0.keys().cloned().collect::<Vec<_>>().join(", ");
        match self.0.pop_first() {
            Some((_, executable)) if self.0.is_empty() => Ok(executable),
            Some(_) => Err(format!("Cargo made several executables: {names}")),
            None => Err("Cargo made no executable".to_owned()),
        }
    }
}

/// The one `default-run` in the output of `cargo metadata --no-deps`.
fn default_run(metadata: &str) -> Option<String> {
    let metadata: Value = serde_json::from_str(metadata).ok()?;
    let packages = metadata["packages"].as_array()?.iter();
    let mut names = packages.filter_map(|package| package["default_run"].as_str());
    let name = names.next()?;
    names.next().is_none().then(|| name.to_owned())
}

/// Removes Cargo's intermediate files, which may take gigabytes. All of `root` is searched, because
/// a Makefile can have run Cargo anywhere.
pub fn remove_intermediates(root: &Path) -> io::Result<()> {
    let tree = Tree::read(root)?;
    let marks = tree.paths().filter(|path| path.ends_with(CARGO_MARK));
    let mut folders = marks.flat_map(|mark| CARGO_INTERMEDIATES.map(|it| mark.with_file_name(it)));
    folders.try_for_each(|folder| remove_if_there(&folder))
}
