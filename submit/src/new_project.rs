//! Writing an engine's first `elomill.toml`.

mod openbench;

use std::fs;
use std::path::{Path, PathBuf};

use super::labels::quoted;
use super::project::{PROJECT_FILE, Project};
use super::recipe::has_build_file;
use super::settings::{FilePosition, read_text};
use super::source::Repository;
use super::{FileError, SettingError, SubmitError, labels};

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

    /// A file that explains each key, to be written to `path`.
    pub fn starter(path: &Path) -> Self {
        let root = path.parent().unwrap_or(path);
        let name = quoted(&labels::file_name(root));
        let mut text = STARTER.replacen("\"Toyfish\"", &name, 1);
        let mut notes = Vec::new();
        if !is_buildable(root) {
            let children = fs::read_dir(root).into_iter().flatten().flatten();
            let folders = children.map(|child| child.path());
            match folders.filter(|folder| is_buildable(folder)).min() {
                Some(folder) => {
                    let line = format!("folder = {}", quoted(&labels::file_name(&folder)));
                    text = text.replacen("#folder = \"engine\"", &line, 1);
                }
                None => notes.push(
                    "there is no Makefile or Cargo.toml, so set `command` and `binary` under [build]"
                        .to_owned(),
                ),
            }
        }
        Self { text, notes }
    }

    /// The equivalent of an engine's JSON file from `OpenBench`.
    pub fn from_openbench(file: &Path) -> Result<Self, FileError> {
        let fail = |problem| FilePosition::new(&file.display().to_string(), None).error(problem);
        let json = read_text(file, "description of an engine")?;
        let (text, notes) = openbench::convert(&labels::file_stem(file), &json).map_err(fail)?;
        Project::parse("its translation", text.clone().into_bytes())
            .map_err(|error| fail(error.to_string()))?;
        Ok(Self { text, notes })
    }
}

fn is_buildable(folder: &Path) -> bool {
    has_build_file(folder) || has_build_file(&folder.join("src"))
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
