//! Settings that travel with a test as text. Internal to Elomill.

use std::collections::BTreeMap;
use std::{fmt::Display, str::FromStr};

use crate::validate::line;
use crate::{Capability, Invalid};

/// The settings of a test that have no field of their own in the protocol. The key of each is the
/// capability of its name, so a test is only given to workers that know all of its settings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExtraSettings(pub BTreeMap<Capability, String>);

impl ExtraSettings {
    /// The value of a setting, if it was given.
    pub fn get<T: FromStr<Err: Display>>(&self, key: Capability) -> Result<Option<T>, Invalid> {
        let value = self.0.get(&key).map(|text| text.parse()).transpose();
        value.map_err(|error| Invalid::new(key.into(), error))
    }

    /// Those to show under their own names. One-sided resigning is shown as a part of `resign`.
    pub fn shown(&self) -> impl Iterator<Item = (&'static str, String)> {
        let own = self
            .0
            .iter()
            .filter(|(key, _)| **key != Capability::OneSidedResign);
        own.map(|(key, value)| (key.into(), value.clone()))
    }

    /// Each name with its value, for messages.
    pub fn by_name(&self) -> BTreeMap<String, String> {
        let entries = self.0.iter();
        entries
            .map(|(key, value)| (<&str>::from(key).to_owned(), value.clone()))
            .collect()
    }
}

impl TryFrom<BTreeMap<String, String>> for ExtraSettings {
    type Error = Invalid;

    /// Refuses an unknown name, because ignoring it would change the test, and a bad value.
    fn try_from(entries: BTreeMap<String, String>) -> Result<Self, Invalid> {
        let entries = entries.into_iter().map(|(name, value)| {
            let unknown = |_| {
                Invalid::new(
                    "setting",
                    format!("this release of Elomill has no {name:?}"),
                )
            };
            Ok((name.parse().map_err(unknown)?, line("setting", value)?))
        });
        let settings = Self(entries.collect::<Result<_, Invalid>>()?);
        settings.read().map(|_| settings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_and_fitting_values_are_read() {
        let message = |name: &str| BTreeMap::from([(name.to_owned(), "300".to_owned())]);
        let settings = ExtraSettings::try_from(message("pins")).unwrap();
        assert_eq!(settings.by_name(), message("pins"));
        assert_eq!(settings.get(Capability::Pins).unwrap(), Some(300));
        assert_eq!(settings.get::<u32>(Capability::Warnings).unwrap(), None);
        assert!(settings.get::<u8>(Capability::Pins).is_err());
        let error = ExtraSettings::try_from(message("telepathy")).unwrap_err();
        assert!(error.to_string().contains("no \"telepathy\""), "{error}");
    }
}
