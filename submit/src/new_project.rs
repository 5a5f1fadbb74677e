//! Writing an engine's first `elomill.toml`.

mod openbench;
mod proposal;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::labels::quoted;
use super::project::{PROJECT_FILE, Project};
use super::recipe::{Files, Kind, find};
use super::settings::{FilePosition, read_text};
use super::source::{Repository, working_files};
use super::{FileError, SettingError, SubmitError, labels};

pub use openbench::{is_chess960_book, resign_rule};

const STARTER: &str = include_str!("new_project/starter.toml");

/// The text of an `elomill.toml`, which is known to be valid.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewProject {
    /// What the file is to hold.
    pub text: String,
    /// What is left for the user to do or to know.
    pub notes: Vec<String>,
}

impl NewProject {
    /// Where the file belongs in the repository of the current folder.
    pub fn path() -> Result<PathBuf, SubmitError> {
        let problem = "run this in a git checkout of the engine";
        let repository = Repository::open(None).map_err(|error| match error {
            SubmitError::Setting(_) => SettingError::new(PROJECT_FILE, problem).into(),
            other => other,
        })?;
        let root = repository.work_tree;
        Ok(root
            .ok_or_else(|| SettingError::new(PROJECT_FILE, problem))?
            .join(PROJECT_FILE))
    }

    /// A file that explains each key and sets those that the build needs, to be written to `path`.
    pub fn starter(path: &Path) -> Self {
        let root = path.parent().unwrap_or(path);
        let paths = working_files(root).unwrap_or_default();
        let read = |path: &Path| fs::read(root.join(path)).ok();
        let (settings, note) = settings_for(&Files::new(paths.iter().map(PathBuf::as_path), &read));
        let name = quoted(&labels::file_name(root));
        let text = STARTER.replacen("\"Toyfish\"", &name, 1);
        let lines = text.lines().map(|line| {
            let key = line.strip_prefix('#').and_then(|it| it.split(' ').next());
            // TOML writes strings, switches and lists as JSON does.
            match key.map(|key| (key, &settings[key])) {
                Some((key, value)) if !value.is_null() => format!("{key} = {value}\n"),
                _ => format!("{line}\n"),
            }
        });
        Self {
            text: lines.collect(),
            notes: note.into_iter().collect(),
        }
    }

    /// The equivalent of an engine's JSON file from `OpenBench`.
    pub fn from_openbench(file: &Path) -> Result<Self, FileError> {
        Self::from_openbench_with(file, &[])
    }

    /// The same for a coordinator whose library has these `books`. Internal to Elomill.
    #[doc(hidden)]
    pub fn from_openbench_with(file: &Path, books: &[String]) -> Result<Self, FileError> {
        let fail = |problem| FilePosition::new(&file.display().to_string(), None).error(problem);
        let json = read_text(file, "description of an engine")?;
        let (text, notes) =
            openbench::convert(&labels::file_stem(file), &json, books).map_err(fail)?;
        Project::parse("its translation", text.clone().into_bytes())
            .map_err(|error| fail(error.to_string()))?;
        Ok(Self { text, notes })
    }
}

/// An object of the keys to set, and what the user should know of them.
fn settings_for(files: &Files) -> (Value, Option<String>) {
    let found = find(files, Path::new(""), false);
    if matches!(found, Err(_) | Ok((Kind::PlainMake, _)))
        && let Some(settings) = proposal::propose(files)
    {
        let note = "the settings under [build] are a proposal; check that they start the engine";
        return (settings, Some(note.to_owned()));
    }
    let Ok((_, file)) = found else {
        let note =
            "no one build was found, so set `folder`, or `command` and `binary`, under [build]";
        return (Value::Null, Some(note.to_owned()));
    };
    let folder = file.parent().and_then(Path::to_str);
    let folder = folder.filter(|folder| !["", "src"].contains(folder));
    (json!({ "folder": folder }), None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_starter_is_valid_with_all_its_examples_switched_on() {
        let is_prose = |line: &&str| line.starts_with("# ");
        let lines = STARTER.lines().filter(|line| !is_prose(line));
        let lines: Vec<_> = lines.map(|line| line.trim_start_matches('#')).collect();
        let project = Project::parse(PROJECT_FILE, lines.join("\n").into_bytes()).unwrap();
        assert_eq!(project.build.folder, Some("engine".into()));
        assert_eq!(project.presets.named.len(), 2);
    }
}
