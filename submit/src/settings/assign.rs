//! Giving a setting its value.

use std::path::Path;

use elomill_arena::{Limit, Side, closest};
use elomill_model::{FileKind, add_new};

use super::options::{HASH, THREADS};
use super::values::{self, parsed, positive, switch, unless_off, whole};
use super::{Asset, Executable, KEYS, Key, RepoAddress, SettingError, Settings, Terms};

impl Settings {
    /// Sets `key` to `value`, in which a path starts from `relative_to`. A value that contradicts
    /// an earlier one is an error: to replace settings, use [`over`](Self::over).
    pub fn set(&mut self, key: &str, value: &str, relative_to: &Path) -> Result<(), SettingError> {
        let key = known_key(key)?;
        self.assign(key, value, relative_to)
            .map_err(|problem| SettingError::new(key.name, problem))?;
        self.given.push(key);
        Ok(())
    }

    /// Sets `book` or a key for a network to a name in the library, whatever files there are.
    pub(crate) fn set_named(&mut self, key: &str, name: &str) -> Result<(), SettingError> {
        let key = known_key(key)?;
        let slot = match key.split() {
            (side, "network") => &mut self.terms_mut(side).network,
            _ => &mut self.book,
        };
        *slot = Some(Asset::Named {
            name: name.to_owned(),
            absence: format!("{name} is not a file"),
        });
        self.given.push(key);
        Ok(())
    }

    pub(super) fn terms_mut(&mut self, side: Option<Side>) -> &mut Terms {
        match side {
            Some(side) => &mut self.own_terms[side],
            None => &mut self.shared_terms,
        }
    }

    /// Notes that any path among the options of `side` starts from `folder`.
    pub(super) fn note_option_paths(&mut self, side: Option<Side>, folder: &Path) {
        let options = self.terms_mut(side).options.0.clone();
        let texts = options.into_iter().filter_map(|option| option.value);
        let paths = texts.map(|text| (text.clone(), values::path(&text, folder)));
        add_new(&mut self.option_paths, paths);
    }

    fn assign(&mut self, key: &Key, text: &str, folder: &Path) -> Result<(), String> {
        let text = values::filled(text)?;
        let path = || values::path(text, folder);
        let asset = |shelf| Asset::new(shelf, text, folder);
        match key.split() {
            (None, "repo") => once(&mut self.repo, RepoAddress::new(text, folder)),
            (None, "dev") => self.assign_program(Side::Dev, "", text, folder),
            (None, "base") => self.assign_program(Side::Base, "", text, folder),
            (Some(side), name @ ("patch" | "cmd" | "bench")) => {
                self.assign_program(side, name, text, folder)
            }
            (side, "network") => once(&mut self.terms_mut(side).network, asset(FileKind::Network)),
            (side, kind @ ("tc" | "nodes" | "depth" | "movetime")) => {
                once(&mut self.terms_mut(side).limit, limit(kind, text)?).map_err(|_| {
                    "a limit is given already; keep one of tc, nodes, depth and movetime".into()
                })
            }
            (side, "option") => {
                self.terms_mut(side).options.add_text(text)?;
                self.note_option_paths(side, folder);
                Ok(())
            }
            (_, "threads") => self.shared_terms.options.add(THREADS, Some(text)),
            (_, "hash") => self.shared_terms.options.add(HASH, Some(text)),
            (_, "compiler") => once(&mut self.compiler, text.to_owned()),
            (_, "reference-nps") => once(&mut self.reference_nps, unless_off(text, positive)?),
            (_, "preset") => once(&mut self.preset, text.to_owned()),
            (_, "name") => once(&mut self.name, text.to_owned()),
            (_, "priority") => once(&mut self.priority, values::signed(text)?),
            (_, "weight") => once(&mut self.weight, positive(text)?),
            (_, "book") => once(&mut self.book, asset(FileKind::Book)),
            (_, "seed") => once(&mut self.seed, whole(text)?),
            (_, "chess960") => once(&mut self.chess960, switch(text)?),
            (_, "resign") => once(&mut self.resign, unless_off(text, parsed)?),
            (_, "draw") => once(&mut self.draw, unless_off(text, parsed)?),
            (_, "max-moves") => once(&mut self.max_moves, unless_off(text, positive)?),
            (_, "syzygy") => once(&mut self.syzygy, unless_off(text, |_| Ok(path()))?),
            (_, "time-margin") => once(&mut self.time_margin, values::milliseconds(text)?),
            (_, "move-timeout") => once(&mut self.move_timeout, values::seconds(text)?),
            (_, "startup-timeout") => once(&mut self.startup_timeout, values::seconds(text)?),
            (_, "concurrency") => once(&mut self.concurrency, positive(text)?),
            (_, "pin") => once(&mut self.pin, switch(text)?),
            (_, "pgn") => once(&mut self.pgn, path()),
            (_, "json") => once(&mut self.json, switch(text)?),
            (_, "data") => once(&mut self.data, path()),
            (_, "server") => once(&mut self.server, text.to_owned()),
            (_, "token") => once(&mut self.token, text.to_owned()),
            (_, "ca-cert") => once(&mut self.ca_cert, path()),
            (_, "strict") => once(&mut self.strict, switch(text)?),
            (_, "detach") => once(&mut self.detach, switch(text)?),
            (_, name) if key.is_for_workflow() && name != "iterations" => {
                self.workflow.assign(name, text, folder)
            }
            (_, name) => self.goal.assign(name, text),
        }
    }

    fn assign_program(
        &mut self,
        side: Side,
        name: &str,
        text: &str,
        folder: &Path,
    ) -> Result<(), String> {
        let mut program = self.programs[side].clone();
        match name {
            "bench" => once(&mut program.bench, unless_off(text, whole)?),
            "cmd" => once(&mut program.executable, Executable::new(text, folder)),
            "patch" => once(&mut program.patch, values::path(text, folder)),
            _ => once(&mut program.revision, text.to_owned()),
        }?;
        if program.executable.is_some() && program.names_source() {
            return Err(format!(
                "{side} is either an executable (`{side}-cmd`) or a source to build \
                 (`{side}`, `{side}-patch`); keep one"
            ));
        }
        self.programs[side] = program;
        Ok(())
    }
}

/// The setting that `typed` names, or an error that suggests one.
pub(super) fn known_key(typed: &str) -> Result<&'static Key, SettingError> {
    Key::find(typed).ok_or_else(|| {
        let problem = match closest(typed, KEYS.iter().map(|key| key.name)) {
            Some(name) => format!("there is no such setting; did you mean `{name}`?"),
            None => "there is no such setting; `elomill test --help` lists them".to_owned(),
        };
        SettingError::new(&typed.escape_debug().to_string(), problem)
    })
}

/// Fills a slot that is empty or holds the same value already.
pub(crate) fn once<T: PartialEq>(slot: &mut Option<T>, value: T) -> Result<(), String> {
    if slot.as_ref().is_some_and(|known| *known != value) {
        return Err("it is given two values; keep one".to_owned());
    }
    *slot = Some(value);
    Ok(())
}

fn limit(kind: &str, text: &str) -> Result<Limit, String> {
    match (kind, whole(text)) {
        ("tc", _) => parsed(text),
        (_, Ok(number)) => parsed(&format!("{kind}={number}")),
        ("movetime", Err(_)) => parsed(&format!("{kind}={text}")),
        (_, Err(problem)) => Err(problem),
    }
}

impl RepoAddress {
    /// As for git, a colon before any slash marks a URL or `host:path`, unless it is a folder.
    pub(crate) fn new(text: &str, folder: &Path) -> Self {
        let path = values::path(text, folder);
        let has_host = text.split('/').next().is_some_and(|it| it.contains(':'));
        if has_host && !path.exists() {
            Self::Url(text.to_owned())
        } else {
            Self::Folder(path)
        }
    }
}

impl Executable {
    fn new(text: &str, folder: &Path) -> Self {
        Self {
            path: values::path(text, folder),
            bare_name: (!text.contains(std::path::is_separator)).then(|| text.to_owned()),
        }
    }
}
