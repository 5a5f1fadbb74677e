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

/// A role as people choose it for an account. An approver is a developer with that flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedRole {
    /// The level of access.
    pub role: Role,
    /// Whether it may approve and manage everyone's tests.
    pub approver: bool,
}

impl NamedRole {
    /// The names, from the weakest to the strongest.
    pub const NAMES: [&str; 4] = ["worker", "developer", "approver", "admin"];

    pub(crate) fn name(role: Role, approver: bool) -> &'static str {
        match role {
            Role::Developer if approver => "approver",
            role => role.into(),
        }
    }
}

impl std::str::FromStr for NamedRole {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let approver = text.eq_ignore_ascii_case("approver");
        let role = if approver {
            Ok(Role::Developer)
        } else {
            text.parse()
        };
        let role = role.map_err(|_| "the roles are admin, approver, developer and worker")?;
        Ok(Self { role, approver })
    }
}
