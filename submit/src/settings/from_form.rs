//! Values from a form. The coordinator reads them on its own machine, so none is taken for a path.

use std::path::Path;

use elomill_arena::{Side, closest};

use super::{Key, RepoAddress, Scope, SettingError, Settings, Target, ValueKind, fold};
use crate::{GitUrl, Registration};

impl Settings {
    /// Sets a key of `scope`. Each line of a repeatable one is a value.
    pub(crate) fn set_from_form(
        &mut self,
        scope: Scope,
        registry: &[Registration],
        name: &str,
        value: &str,
    ) -> Result<&'static Key, SettingError> {
        let key = scope.keys().find(|key| fold(key.name) == fold(name));
        let key = key.ok_or_else(|| SettingError::new(name, refusal(name)))?;
        match (key.target, key.value) {
            (Target::Book | Target::Network, _) => self.set_named(key, value),
            (Target::Repository, _) => self.set_repository(key, registry, value)?,
            _ if key.name == "params" => {
                self.written_params = Some(value.to_owned());
                self.given.push(key);
            }
            (_, ValueKind::Repeatable(_)) => {
                for line in value.lines().filter(|line| !line.trim().is_empty()) {
                    self.set(name, line, Path::new(""))?;
                }
            }
            _ => self.set(name, value, Path::new(""))?,
        }
        self.option_paths.clear();
        Ok(key)
    }

    /// `text` is a registered engine's name or address, or the address of a fork of the form's own.
    fn set_repository(
        &mut self,
        key: &'static Key,
        registry: &[Registration],
        text: &str,
    ) -> Result<(), SettingError> {
        let program = &mut self.programs[key.split().0.unwrap_or(Side::Dev)];
        let url = text.parse::<GitUrl>().ok();
        let is_named = |it: &Registration| {
            it.name.eq_ignore_ascii_case(text)
                || url.as_ref().is_some_and(|url| url.is_same_as(&it.url))
        };
        match (registry.iter().position(is_named), url) {
            (Some(0), Some(_)) => {}
            (Some(place), _) => {
                program.repo = Some(RepoAddress::Registered(registry[place].clone()));
            }
            (None, Some(url)) => program.fork = Some(url),
            (None, None) => {
                let problem = "give a fork as https://HOST/PATH or git@HOST:PATH, or the name of a registered engine";
                return Err(SettingError::new(key.name, problem));
            }
        }
        self.given.push(key);
        Ok(())
    }
}

fn refusal(name: &str) -> String {
    match closest(name, Scope::Form.keys().map(|key| key.name)) {
        _ if Scope::Form.keys().any(|key| key.name == name) => {
            "a clone keeps this from its original".to_owned()
        }
        Some(known) if Key::find(name).is_err() => {
            format!("there is no such setting here; did you mean `{known}`?")
        }
        _ => "there is no such setting here; `elomill test` has all of them".to_owned(),
    }
}
