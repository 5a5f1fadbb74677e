//! The three levels of access.
//!
//! They are fixed, because released clients fail on a role that they do not know. A further right
//! is a flag of the account, as `trusted` is, which those clients ignore.

use schemars::JsonSchema;

/// What an account or token is for. Each role may do all that the ones before it may.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    /// Plays games.
    Worker,
    /// Submits tests, and manages their own.
    Developer,
    /// Manages accounts and everyone's tests.
    Admin,
}
