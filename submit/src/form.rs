//! The settings of a test from the dashboard or the API.

use std::path::Path;

use elomill_arena::{Side, closest};
use elomill_model::{FileKind, FrozenSpec};
use elomill_proto::BlobStore;

use super::builder::TestBuilder;
use super::settings::RepoAddress;
use super::{GitUrl, Library, Placement, Scope, SettingError, Settings, SubmitError, ValueKind};

/// The commits that a review or a preview has shown, which hold even after a push.
const COMMIT_KEYS: [(&str, Side); 2] = [("dev-commit", Side::Dev), ("base-commit", Side::Base)];
const FULL_HASH_CHARS: usize = 40;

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
        let scope = if is_clone { Scope::Cloned } else { Scope::Form };
        for &(name, value) in typed {
            if let Some((_, side)) = COMMIT_KEYS.iter().find(|it| it.0 == name && !is_clone) {
                if value.len() < FULL_HASH_CHARS || !value.chars().all(|c| c.is_ascii_hexdigit()) {
                    return Err(SettingError::new(name, "give the full hash of a commit"));
                }
                form.settings.programs[*side].commit = Some(value.to_owned());
                continue;
            }
            let key = scope.keys().find(|key| key.name == name);
            let key = key.ok_or_else(|| SettingError::new(name, refusal(name)))?;
            if let Some(kind) = key.file_kind() {
                form.settings.set_named(key, value);
                form.files.push((kind, value.to_owned()));
            } else if let ValueKind::Repeatable(_) = key.value {
                for line in value.lines().filter(|line| !line.trim().is_empty()) {
                    form.settings.set(name, line, nowhere)?;
                }
            } else {
                form.settings.set(name, value, nowhere)?;
            }
        }
        // A path in an option would name a file of the coordinator's machine.
        form.settings.option_paths.clear();
        Ok(form)
    }

    /// The kind and name of each file that was chosen from the library.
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
        self.settings.values.repo = Some(RepoAddress::Registered(url));
        let builder = TestBuilder::new(&self.settings, Placement::Remote, blobs, Some(library));
        let mut spec = builder.comparison(self.settings, None)?.spec;
        builder.check_base(&mut spec)?;
        builder.freeze(&mut spec)?;
        let warnings = builder.into_warnings();
        Ok(Submission { spec, warnings })
    }
}

fn refusal(name: &str) -> String {
    match closest(name, Scope::Form.keys().map(|key| key.name)) {
        _ if Scope::Form.keys().any(|key| key.name == name) => {
            "a clone keeps this from its original".to_owned()
        }
        Some(known) => format!("there is no such setting here; did you mean `{known}`?"),
        None => "there is no such setting here; `elomill test` has all of them".to_owned(),
    }
}
