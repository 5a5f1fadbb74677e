//! Accounts, their tokens, and the invitations from which they are made.

use std::time::Duration;

use elomill_proto::{Invalid, validate};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NamedRole;
use crate::{Role, os};

const MAX_NAME_CHARS: usize = 32;
const MAX_LABEL_CHARS: usize = 64;
/// Ends the name of the account that stands for whoever can read the data directory.
const LOCAL_SUFFIX: &str = "@local";
/// The owner of untrusted tokens for which the operator names none.
const GUEST: &str = "guest";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AccountId(pub i64);

/// The number of a token, which is no secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct TokenId(pub i64);

/// A person, or a name for some tokens. It is never deleted or renamed, as tests carry its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
#[expect(
    clippy::struct_excessive_bools,
    reason = "each is a flag of the account"
)]
pub struct Account {
    /// Unique, whatever the case.
    pub name: String,
    /// The most that it and its tokens may do.
    pub role: Role,
    /// Whether its tests run without approval. An admin's always do.
    pub trusted: bool,
    /// Whether a developer may approve and manage everyone's tests, as an admin always may.
    #[doc(hidden)]
    pub approver: bool,
    /// Whether it is shut out, with all of its tokens.
    pub disabled: bool,
    /// Whether it can log in.
    pub has_password: bool,
    /// When it was made.
    pub created_at: Timestamp,
}

/// What to change about an account. `None` leaves a setting as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct AccountChange {
    /// A lower role also weakens the account's tokens, for good.
    pub role: Option<Role>,
    /// See [`Account::trusted`].
    pub trusted: Option<bool>,
    /// See [`Account::disabled`].
    pub disabled: Option<bool>,
    /// See [`Account::approver`].
    pub approver: Option<bool>,
}

/// A token that has not been revoked, without its secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Token {
    /// Its number.
    pub id: TokenId,
    /// The name of its account.
    pub owner: String,
    /// What it is for, in its maker's words.
    pub name: String,
    /// What it may do.
    pub role: Role,
    /// When it was made.
    pub created_at: Timestamp,
}

/// A token for the operator to make, with its account if need be.
#[derive(Clone, Debug)]
pub struct TokenOrder {
    /// What it may do.
    pub role: Role,
    /// Its account; by default, one that is named after the role.
    pub owner: Option<String>,
    /// What it is for.
    pub name: String,
    /// Whether a new account is trusted.
    pub trusted: bool,
}

/// The terms of an invitation to make.
#[derive(Clone, Copy, Debug)]
pub struct Invite {
    /// The role of the new account.
    pub role: Role,
    /// Whether the new account is trusted from the start.
    pub trusted: bool,
    /// See [`Account::approver`].
    pub approver: bool,
    /// The accounts that it can make.
    pub uses: u32,
    /// How long it can be used.
    pub lifetime: Duration,
}

/// An invitation that can still be used, without its code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Invitation {
    /// Its number.
    pub id: i64,
    /// The role of the account.
    pub role: Role,
    /// Whether the account is trusted.
    pub trusted: bool,
    /// Whether the account may approve tests.
    #[doc(hidden)]
    pub approver: bool,
    /// How many more times it can be used.
    #[doc(hidden)]
    pub uses: u32,
    /// The account whose password it sets, if it does not make a new one.
    pub account: Option<String>,
    /// The admin who made it. The one for the first admin has none.
    pub invited_by: Option<String>,
    /// When it stops working.
    pub expires_at: Timestamp,
}

impl Account {
    /// Its role as people choose it.
    #[doc(hidden)]
    pub fn role_name(&self) -> &'static str {
        NamedRole::name(self.role, self.approver)
    }
}

impl Invitation {
    /// The role of its accounts as people choose it.
    #[doc(hidden)]
    pub fn role_name(&self) -> &'static str {
        NamedRole::name(self.role, self.approver)
    }
}

impl AccountChange {
    /// The change as the audit log words it.
    pub(crate) fn describe(self) -> String {
        let either = |yes, no| move |flag| String::from(if flag { yes } else { no });
        let words = [
            self.role.map(|role| role.to_string()),
            self.approver
                .filter(|&it| it || self.role.is_none())
                .map(either("approver", "no approver")),
            self.trusted.map(either("trusted", "untrusted")),
            self.disabled.map(either("disabled", "enabled")),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl TokenOrder {
    /// A trusted token with no name, for the account that is named after `role`.
    pub fn new(role: Role) -> Self {
        Self {
            role,
            owner: None,
            name: String::new(),
            trusted: true,
        }
    }

    pub(crate) fn checked_owner(&self) -> Result<String, Invalid> {
        let invalid = |why| Err(Invalid::new("owner", why));
        match self.owner.as_deref().map(str::trim) {
            _ if self.role == Role::Admin && !self.trusted => invalid("an admin is always trusted"),
            Some("") => invalid("it is empty"),
            Some(owner) if is_local(owner) => invalid("names that end in @local are reserved"),
            Some(owner) => label("owner", owner),
            None if self.trusted => Ok(self.role.to_string()),
            None => Ok(GUEST.to_owned()),
        }
    }
}

/// Checks the name that an invited person has chosen. It must be ASCII, so that look-alike letters
/// cannot imitate another name.
pub(crate) fn check_new_name(name: &str, role: Role) -> Result<(), Invalid> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let well_formed = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= MAX_NAME_CHARS
        && name.chars().all(allowed);
    if !well_formed {
        let why = format!(
            "use up to {MAX_NAME_CHARS} letters, digits, dots, hyphens and underscores, starting \
             with a letter or digit"
        );
        return Err(Invalid::new("name", why));
    }
    // These are reserved because the operator's tokens go to such accounts by default.
    let reserved = name.eq_ignore_ascii_case(GUEST)
        || name
            .parse()
            .is_ok_and(|named: Role| (named, role) != (Role::Admin, Role::Admin));
    if reserved {
        return Err(Invalid::new("name", "it is reserved; choose another"));
    }
    Ok(())
}

/// Accepts a short line of text.
pub(crate) fn label(what: &'static str, text: &str) -> Result<String, Invalid> {
    if text.chars().count() > MAX_LABEL_CHARS {
        let why = format!("it is longer than {MAX_LABEL_CHARS} characters");
        return Err(Invalid::new(what, why));
    }
    validate::line(what, text.trim().to_owned())
}

/// The name under which commands on the data directory act.
pub(crate) fn local_name() -> String {
    os::user_name() + LOCAL_SUFFIX
}

/// Whether it is the account of commands on the data directory.
pub fn is_local(name: &str) -> bool {
    name.to_ascii_lowercase().ends_with(LOCAL_SUFFIX)
}
