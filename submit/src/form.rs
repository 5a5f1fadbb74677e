//! The settings that a form may give. Here they are read on the coordinator's machine and not on
//! the user's, so a key is refused unless it is known to name no file and no program.

use std::path::Path;

use elomill_arena::{Side, closest};
use elomill_model::{FileKind, FrozenSpec};
use elomill_proto::BlobStore;

use super::settings::RepoAddress;
use super::workbench::Workbench;
use super::{GitUrl, Library, Placement, SettingError, Settings, SubmitError};

/// What a clone has from its original, and cannot change.
const SOURCE_KEYS: [&str; 6] = [
    "dev",
    "base",
    "dev-bench",
    "base-bench",
    "compiler",
    "chess960",
];
/// The commits that a review or a preview has shown, which hold even after a push.
const COMMIT_KEYS: [(&str, Side); 2] = [("dev-commit", Side::Dev), ("base-commit", Side::Base)];
const FULL_HASH_CHARS: usize = 40;
const OPTION_KEYS: [&str; 3] = ["option", "dev-option", "base-option"];
#[rustfmt::skip]
const PLAIN_KEYS: [&str; 33] = [
    "name", "preset", "priority", "weight", "threads", "hash", "seed",
    "tc", "nodes", "depth", "movetime", "reference-nps",
    "dev-tc", "dev-nodes", "dev-depth", "dev-movetime",
    "base-tc", "base-nodes", "base-depth", "base-movetime",
    "sprt", "games", "precision", "alpha", "beta", "model", "max-games",
    "resign", "draw", "max-moves", "time-margin", "move-timeout", "startup-timeout",
];
/// These take a name from the catalog in place of a path.
const FILE_KEYS: [(&str, FileKind); 4] = [
    ("book", FileKind::Book),
    ("network", FileKind::Network),
    ("dev-network", FileKind::Network),
    ("base-network", FileKind::Network),
];

/// Settings from a form.
#[derive(Debug, Default)]
pub struct FormSettings {
    pub(super) settings: Settings,
    files: Vec<(FileKind, String)>,
}

/// The test that a form asks for.
#[derive(Debug)]
pub struct Submission {
    /// The test.
    pub spec: FrozenSpec,
    /// What to tell the user before it starts.
    pub warnings: Vec<String>,
}

impl FormSettings {
    /// Reads the values by their keys. Each line of a value is one option.
    pub fn read(typed: &[(&str, &str)], is_clone: bool) -> Result<Self, SettingError> {
        let (mut form, nowhere) = (Self::default(), Path::new(""));
        for &(key, value) in typed {
            if let Some(&(key, shelf)) = FILE_KEYS.iter().find(|(known, _)| *known == key) {
                form.settings.set_named(key, value)?;
                form.files.push((shelf, value.to_owned()));
            } else if OPTION_KEYS.contains(&key) {
                for line in value.lines().filter(|line| !line.trim().is_empty()) {
                    form.settings.set(key, line, nowhere)?;
                }
            } else if let Some((_, side)) = COMMIT_KEYS.iter().find(|it| it.0 == key && !is_clone) {
                if value.len() < FULL_HASH_CHARS || !value.chars().all(|c| c.is_ascii_hexdigit()) {
                    return Err(SettingError::new(key, "give the full hash of a commit"));
                }
                form.settings.programs[*side].commit = Some(value.to_owned());
            } else if PLAIN_KEYS.contains(&key) || (SOURCE_KEYS.contains(&key) && !is_clone) {
                form.settings.set(key, value, nowhere)?;
            } else {
                return Err(SettingError::new(key, refusal(key)));
            }
        }
        form.settings.option_paths.clear();
        Ok(form)
    }

    /// The shelf and name of each file that was chosen from the library.
    pub fn wanted_files(&self) -> &[(FileKind, String)] {
        &self.files
    }

    /// Makes the test from a temporary clone of `url`.
    pub fn prepare(
        mut self,
        url: GitUrl,
        blobs: &BlobStore,
        library: &dyn Library,
    ) -> Result<Submission, SubmitError> {
        self.settings.repo = Some(RepoAddress::Registered(url));
        let workbench = Workbench::new(&self.settings, Placement::Remote, blobs, Some(library));
        let mut spec = workbench.comparison(self.settings, None)?.spec;
        workbench.check_base(&mut spec)?;
        workbench.freeze(&mut spec)?;
        let warnings = workbench.into_warnings();
        Ok(Submission { spec, warnings })
    }
}

fn refusal(key: &str) -> String {
    let known = PLAIN_KEYS.into_iter().chain(OPTION_KEYS).chain(SOURCE_KEYS);
    match closest(key, known) {
        _ if SOURCE_KEYS.contains(&key) => "a clone keeps this from its original".to_owned(),
        Some(known) => format!("there is no such setting here; did you mean `{known}`?"),
        None => "there is no such setting here; `elomill test` has all of them".to_owned(),
    }
}
