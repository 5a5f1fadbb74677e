//! Test files.

use std::path::Path;

use super::document::BACKSLASH_REMEDY;
use super::document::{FilePosition, read_text};
use super::table::RULE;
use super::{Document, Entry, FileError, Key, SettingError, Settings, Target, Value, ValueKind};
use crate::project::PROJECT_FILE;

impl Settings {
    /// Reads a test file. Paths in it start from its own folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let name = path.display().to_string();
        Self::parse_file(path).map_err(|error| {
            let problem = if !path.exists() && path.extension().is_none_or(|it| it != "toml") {
                format!("there is no such test file; for a branch, use `--dev {name}`")
            } else if path.is_file() && path.ends_with(PROJECT_FILE) {
                "it is not a test file, and is read by itself; leave it out".to_owned()
            } else {
                return error;
            };
            FilePosition::new(&name, None).error(problem)
        })
    }

    fn parse_file(path: &Path) -> Result<Self, FileError> {
        let name = path.display().to_string();
        let document = Document::of_text(&name, read_text(path, "test file")?)?;
        if document.entries.is_empty() {
            let problem = "it has no settings; add some, or leave the file out";
            return Err(FilePosition::new(&name, None).error(problem));
        }
        let folder = path.parent().unwrap_or(path);
        let mut settings = Self::default();
        for entry in &document.entries {
            settings.set_entry(&document, entry, folder)?;
        }
        Ok(settings)
    }

    /// Sets what one entry of `document` gives.
    pub(crate) fn set_entry(
        &mut self,
        document: &Document,
        entry: &Entry,
        folder: &Path,
    ) -> Result<(), FileError> {
        let locate = |error: SettingError| document.error(entry, error);
        let key = Key::find(&entry.key).map_err(locate)?;
        if let (Target::Options, Value::Table(options)) = (key.target, &entry.value) {
            self.given.push(key);
            options.iter().try_for_each(|option| {
                let options = &mut self.terms_mut(key.split().0).options;
                let value = option.value.text();
                value
                    .and_then(|value| options.add(&option.key, Some(value)))
                    .map_err(|problem| document.error(option, SettingError::new(key.name, problem)))
            })?;
            self.note_option_paths(key.split().0, folder);
            return Ok(());
        }
        let texts = flag_values(key, &entry.value)
            .map_err(|problem| locate(SettingError::new(key.name, problem)))?;
        let is_path = matches!(
            key.value,
            ValueKind::One("FILE" | "FOLDER" | "PROGRAM" | "PATH|URL")
                | ValueKind::Repeatable("PATH")
        );
        for text in texts {
            if is_path && text.contains(char::is_control) {
                let problem = format!("it has a control character; {BACKSLASH_REMEDY}");
                return Err(locate(SettingError::new(key.name, problem)));
            }
            self.set(key.name, &text, folder).map_err(locate)?;
        }
        if key.name == "preset" {
            self.preset_position = Some(document.position(entry));
        }
        Ok(())
    }
}

/// What would be typed after the flag to say the same as `value`.
fn flag_values(key: &Key, value: &Value) -> Result<Vec<String>, String> {
    match (key.value, value) {
        (_, Value::Table(variables)) if key.target == Target::Env => {
            let variable = |it: &Entry| Ok(format!("{}={}", it.key, it.value.text()?));
            variables.iter().map(variable).collect()
        }
        (_, Value::List(_)) if key.target == Target::Args => Ok(vec![
            shlex::try_join(value.texts()?).map_err(|error| error.to_string())?,
        ]),
        (ValueKind::Repeatable(_), _) => {
            Ok(value.texts()?.into_iter().map(str::to_owned).collect())
        }
        (_, Value::List(_)) if key.target == Target::Bounds => Ok(vec![value.texts()?.join(",")]),
        (RULE, Value::Table(fields)) => {
            let field = |it: &Entry| Ok(format!("{}={}", super::fold(&it.key), it.value.text()?));
            let fields: Result<Vec<_>, String> = fields.iter().map(field).collect();
            Ok(vec![fields?.join(" ")])
        }
        _ => Ok(vec![value.text()?.to_owned()]),
    }
}
