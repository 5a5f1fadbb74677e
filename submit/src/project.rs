//! An engine's `elomill.toml`.

use std::path::{Component, Path, PathBuf};

use elomill_arena::closest;
use elomill_model::{Systems, Tool};

use super::pull_request_rules::{PullRequestRules, read_chain};
use super::settings::parse::{self, once};
use super::settings::{Document, Entry, Key, Presets, Scope, Target, Value, fold};
use super::{FileError, Registration, SettingError, Settings};

/// The file's name, at the root of the repository.
pub const PROJECT_FILE: &str = "elomill.toml";

const TABLES: [&str; 4] = ["build", "requires", "presets", "pull-requests"];
const BUILD_KEYS: [&str; 8] = [
    "folder",
    "self-contained",
    "command",
    "binary",
    "run",
    "compiler",
    "network",
    "needs-network",
];
const REQUIRES_KEYS: [&str; 3] = ["cpu", "systems", "tools"];
const PULL_REQUEST_KEYS: [&str; 4] = ["gate", "automatic", "same-bench", "labels"];

/// What an engine's repository says about itself. Paths start from the repository's root.
#[derive(Clone, Debug, Default)]
pub struct Project {
    pub name: Option<String>,
    pub build: BuildSettings,
    pub cpu_features: Vec<String>,
    pub systems: Systems,
    pub tools: Vec<Tool>,
    pub presets: Presets,
    pub pull_requests: PullRequestRules,
    /// The file as it was read; none if there is no file.
    pub bytes: Option<Vec<u8>>,
}

/// The `[build]` table.
#[derive(Clone, Debug, Default)]
pub struct BuildSettings {
    pub folder: Option<PathBuf>,
    self_contained: Option<bool>,
    pub command: Option<String>,
    pub binary: Option<String>,
    pub run: Option<String>,
    pub compiler: Option<String>,
    pub network: Option<PathBuf>,
    pub needs_network: Option<bool>,
}

impl Project {
    /// Parses the content of the file that messages call `name`.
    pub fn parse(name: &str, bytes: Vec<u8>) -> Result<Self, FileError> {
        let document = Document::parse(name, bytes.clone())?;
        let mut project = Self {
            bytes: Some(bytes),
            ..Self::default()
        };
        // The chains of pull requests name presets, which may come later in the file.
        let mut entries: Vec<_> = document.entries.iter().collect();
        entries.sort_by_key(|entry| fold(&entry.key) == "pullrequests");
        for entry in entries {
            project.read_entry(&document, entry)?;
        }
        Ok(project)
    }

    /// The folder that holds all that the build needs; empty for the whole repository.
    pub fn scope(&self) -> &Path {
        match (&self.build.folder, self.build.self_contained) {
            (Some(folder), Some(true)) => folder,
            _ => Path::new(""),
        }
    }

    fn read_entry(&mut self, document: &Document, entry: &Entry) -> Result<(), FileError> {
        let fail =
            |entry: &Entry, problem| document.error(entry, SettingError::new(&entry.key, problem));
        let table = |entry| fields(entry).map_err(|problem| fail(entry, problem));
        match fold(&entry.key).as_str() {
            "name" => (entry.value.text().and_then(parse::filled))
                .and_then(|name| once(&mut self.name, name.to_owned()))
                .map_err(|problem| fail(entry, problem)),
            "build" => table(entry)?.iter().try_for_each(|field| {
                (self.build.assign(field)).map_err(|problem| fail(field, problem))
            }),
            "requires" => (table(entry)?.iter())
                .try_for_each(|field| self.require(field).map_err(|problem| fail(field, problem))),
            "pullrequests" => table(entry)?.iter().try_for_each(|field| {
                if fold(&field.key) != "labels" {
                    return self.set_rule(field).map_err(|problem| fail(field, problem));
                }
                for label in table(field)? {
                    let chain = self.chain(label).map_err(|problem| fail(label, problem))?;
                    self.pull_requests.labels.push((label.key.clone(), chain));
                }
                Ok(())
            }),
            "presets" => table(entry)?.iter().try_for_each(|preset| {
                let mut settings = Settings::default();
                for field in fields(preset).map_err(|problem| fail(preset, problem))? {
                    if fold(&field.key) == "preset" {
                        return Err(fail(field, "a preset cannot name another".to_owned()));
                    }
                    set_test_key(&mut settings, document, field)?;
                }
                self.presets.named.push((preset.key.clone(), settings));
                Ok(())
            }),
            _ => match misplaced(entry) {
                Some(problem) => Err(fail(entry, problem)),
                None => set_test_key(&mut self.presets.defaults, document, entry),
            },
        }
    }

    fn set_rule(&mut self, field: &Entry) -> Result<(), String> {
        match one_of(&field.key, &PULL_REQUEST_KEYS)? {
            "gate" => self
                .chain(field)
                .and_then(|chain| once(&mut self.pull_requests.gate, chain)),
            "automatic" => once(
                &mut self.pull_requests.automatic,
                parse::switch(field.value.text()?)?,
            ),
            _ => match fold(field.value.text()?).as_str() {
                choice @ ("pass" | "test") => {
                    once(&mut self.pull_requests.same_bench_passes, choice == "pass")
                }
                _ => Err("it is either \"test\" or \"pass\"".to_owned()),
            },
        }
    }

    fn chain(&self, field: &Entry) -> Result<Vec<String>, String> {
        let chain = read_chain(&field.value.texts()?.join(","))?;
        let unknown = chain.iter().find(|name| !self.presets.has(name));
        match unknown {
            Some(name) => Err(self.presets.unknown(name).problem().to_owned()),
            None => Ok(chain),
        }
    }

    fn require(&mut self, field: &Entry) -> Result<(), String> {
        let key = one_of(&field.key, &REQUIRES_KEYS)?;
        let texts = field.value.texts()?;
        let items = texts.iter().flat_map(|text| text.split(',')).map(str::trim);
        for item in items.filter(|item| !item.is_empty()) {
            if key == "cpu" {
                let features = item.split_whitespace().map(str::to_lowercase);
                self.cpu_features.extend(features);
            } else if key == "systems" {
                (item.split_whitespace()).try_for_each(|name| self.systems.add(name))?;
            } else {
                self.tools.push(parse::parsed(item)?);
            }
        }
        Ok(())
    }
}

impl BuildSettings {
    fn assign(&mut self, field: &Entry) -> Result<(), String> {
        let key = one_of(&field.key, &BUILD_KEYS)?;
        let text = parse::filled(field.value.text()?)?;
        match key {
            "folder" => once(&mut self.folder, inner_path(text)?),
            "self-contained" => once(&mut self.self_contained, parse::switch(text)?),
            "command" => once(&mut self.command, text.to_owned()),
            "binary" => once(&mut self.binary, text.to_owned()),
            "run" => once(&mut self.run, text.to_owned()),
            "compiler" => once(&mut self.compiler, text.to_owned()),
            "needs-network" => once(&mut self.needs_network, parse::switch(text)?),
            _ => once(&mut self.network, inner_path(text)?),
        }
    }
}

fn set_test_key(to: &mut Settings, document: &Document, entry: &Entry) -> Result<(), FileError> {
    let key = Key::find(&entry.key).map_err(|error| document.error(entry, error))?;
    let fail = |problem| document.error(entry, SettingError::new(key.name, problem));
    if !key.scopes.contains(&Scope::Project) {
        return Err(fail(format!(
            "{PROJECT_FILE} cannot set it; give it as a flag or in a test file"
        )));
    }
    // These files are uploaded without being parsed, so a repository must not name one outside itself.
    if matches!(key.target, Target::Network | Target::Patch) {
        entry.value.text().and_then(inner_path).map_err(fail)?;
    }
    to.set_entry(document, entry, Path::new(""))?;
    // For the same reason, a file that an option names here is never sent.
    to.option_paths.clear();
    Ok(())
}

/// What is wrong with a top-level entry that seems to be meant as, or for, one of the tables.
fn misplaced(entry: &Entry) -> Option<String> {
    if let Value::Table(_) = entry.value {
        let table = closest(&entry.key, TABLES)?;
        return Some(format!("there is no such table; did you mean `{table}`?"));
    }
    let homes = [
        ("build", &BUILD_KEYS[..]),
        ("requires", &REQUIRES_KEYS[..]),
        ("pull-requests", &PULL_REQUEST_KEYS[..]),
    ];
    let (table, _) = (homes.iter()).find(|(_, keys)| one_of(&entry.key, keys).is_ok())?;
    Key::find(&entry.key)
        .is_err()
        .then(|| format!("it belongs under [{table}]"))
}

fn fields(entry: &Entry) -> Result<&[Entry], String> {
    match &entry.value {
        Value::Table(fields) => Ok(fields),
        _ => Err("it must be a table, with its name in square brackets".to_owned()),
    }
}

fn one_of(typed: &str, keys: &[&'static str]) -> Result<&'static str, String> {
    let found = keys.iter().find(|key| fold(key) == fold(typed));
    found.copied().ok_or_else(|| {
        if Key::find(typed).is_ok() {
            return "a test's setting belongs above the first table, or in a preset".to_owned();
        }
        match closest(typed, keys.iter().copied()) {
            Some(key) => format!("this table has no such key; did you mean `{key}`?"),
            None => format!("this table has no such key; it has {}", keys.join(", ")),
        }
    })
}

/// A path within the repository, as git spells it.
pub fn inner_path(text: &str) -> Result<PathBuf, String> {
    let text = text.replace('\\', "/");
    let parts = Path::new(&text).components();
    parts
        .filter(|part| *part != Component::CurDir)
        .map(|part| match part {
            Component::Normal(name) if name != "~" && name != ".git" => Ok(name),
            _ => Err(format!(
                "{text:?} leads out of the repository; give a path from its root"
            )),
        })
        .collect()
}

impl Registration {
    pub(crate) fn project(&self) -> Result<Option<Project>, FileError> {
        let name = format!("the settings of {}", self.name);
        let text = self.project.clone();
        text.map(|text| Project::parse(&name, text.into_bytes()))
            .transpose()
    }

    /// Refuses settings that are not those of an `elomill.toml`.
    pub fn check(&self) -> Result<(), SettingError> {
        self.project()
            .map(drop)
            .map_err(|error| SettingError::new("settings", error))
    }
}
