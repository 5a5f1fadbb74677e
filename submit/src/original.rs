//! The engine's own presets for a clone, from the stored files of its original.

use std::path::{Path, PathBuf};

use elomill_arena::{Side, Sides};
use elomill_model::FrozenSpec;
use elomill_proto::{BlobStore, Program};
use tempfile::TempDir;

use super::library::{Asset, bare_name};
use super::project::{PROJECT_FILE, Project, inner_path};
use super::settings::read_text;
use super::source::extract;
use super::{SettingError, Settings, SubmitError, labels};

/// Where the coordinator has the files of a test.
pub struct OriginalFiles {
    project: Option<PathBuf>,
    snapshots: Sides<Option<PathBuf>>,
    /// For what is taken out of the snapshots.
    scratch: TempDir,
}

impl OriginalFiles {
    pub fn new(spec: &FrozenSpec, stored: &BlobStore) -> Result<Self, SubmitError> {
        Ok(Self {
            project: spec.frozen.project.map(|digest| stored.path(digest)),
            snapshots: Sides::from_fn(|side| match &spec.setup.engines[side].program {
                Program::Build(build) => Some(stored.path(build.snapshot)),
                Program::Executable(_) => None,
            }),
            scratch: tempfile::tempdir()?,
        })
    }

    /// The preset that `typed` names, with the changes that the engine's `elomill.toml` makes.
    pub fn preset(
        &self,
        typed: &Settings,
        warnings: &mut Vec<String>,
    ) -> Result<Settings, SubmitError> {
        let mut presets = self.project()?.presets;
        // The original has the other defaults already, unless it was given something else.
        presets.defaults = presets.defaults.in_place_of_preset();
        let mut preset = presets
            .without_unasked_odds(typed, warnings)?
            .under(typed, warnings)?;
        for (side, asset) in preset.assets_left_by(typed) {
            let path = asset.as_path();
            let absence = format!(
                "the preset names {}, which is not in the test's source",
                path.display()
            );
            *asset = match (self.file(side, path)?, bare_name(path)) {
                (Some(copy), _) => Asset::File(copy),
                (None, Some(name)) => Asset::Named { name, absence },
                (None, None) => {
                    let problem = format!("{absence}; choose that file from the library");
                    return Err(SettingError::new("preset", problem).into());
                }
            };
        }
        if preset.values.syzygy.is_some()
            || preset
                .values
                .worker_syzygy
                .or(preset.values.engine_syzygy)
                .is_some()
            || preset.values.compiler.is_some()
            || preset.programs.base.patch.is_some()
        {
            warnings.push(
                "a clone keeps its original's builds and tablebases, whatever its preset says"
                    .to_owned(),
            );
        }
        Ok(preset)
    }

    fn project(&self) -> Result<Project, SubmitError> {
        let path = match &self.project {
            Some(stored) => Some(stored.clone()),
            // Release 0.1.0 kept the file only inside the snapshot.
            None => self.file(None, Path::new(PROJECT_FILE))?,
        };
        let Some(path) = path else {
            return Ok(Project::default());
        };
        Ok(Project::parse(
            PROJECT_FILE,
            read_text(&path, PROJECT_FILE)?.into_bytes(),
        )?)
    }

    /// A copy of the file at `path`, from the first source that has it: `side`'s, dev's or base's.
    fn file(&self, side: Option<Side>, path: &Path) -> Result<Option<PathBuf>, SubmitError> {
        let Some(inner) = path.to_str().and_then(|path| inner_path(path).ok()) else {
            return Ok(None);
        };
        let folder = tempfile::tempdir_in(&self.scratch)?.keep();
        let copy = folder.join(labels::file_name(path));
        let sides = side.into_iter().chain(Side::BOTH);
        for snapshot in sides.filter_map(|side| self.snapshots[side].as_ref()) {
            if extract(snapshot, &inner, &copy)? {
                return Ok(Some(copy));
            }
        }
        Ok(None)
    }
}
