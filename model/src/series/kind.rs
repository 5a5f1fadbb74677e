//! The kinds of series.

use elomill_proto::v1;
use schemars::JsonSchema;
use serde::Serialize;

/// Names a [`Rule`](super::Rule). In lower case, the name is stored and is part of the JSON.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SeriesKind {
    /// Each stage starts once the one before has passed or finished.
    Chain,
    /// Variants of a patch against one base, until the first passes.
    Race,
    /// One engine against several opponents.
    Gauntlet,
    /// The commits of a branch against one reference.
    History,
    /// A search for the commit that lost Elo.
    Bisect,
    /// Each engine against each other.
    Tournament,
}

impl SeriesKind {
    /// Its value in the protocol's enum, which is closed and so lacks kinds newer than 0.1.0.
    pub fn in_protocol_enum(self) -> Option<v1::SeriesKind> {
        v1::SeriesKind::from_str_name(&format!("SERIES_KIND_{self}").to_uppercase())
    }
}
