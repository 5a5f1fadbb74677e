//! Who is calling, and what they may do.

use elomill_proto::Digest;

use crate::Error;

/// What a token is for. Each role may do all that the ones before it may.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    /// Plays games.
    Worker,
    /// Submits tests, and stops and resumes their own.
    Developer,
    /// Manages everyone's tests.
    Admin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TokenId(pub i64);

/// The holder of a valid token.
#[derive(Clone, Debug)]
pub struct Caller {
    pub(crate) token: TokenId,
    pub(crate) name: String,
    pub(crate) role: Role,
}

impl Caller {
    pub(crate) fn require(&self, role: Role) -> Result<(), Error> {
        match role {
            _ if self.role >= role => Ok(()),
            Role::Admin => Err(Error::Forbidden("this needs an admin's token")),
            _ => Err(Error::Forbidden("this needs a developer's token")),
        }
    }

    /// Checks that the caller may manage a test of this author.
    pub(crate) fn require_author(&self, author: &str) -> Result<(), Error> {
        self.require(Role::Developer)?;
        if self.role == Role::Admin || self.name == author {
            Ok(())
        } else {
            Err(Error::Forbidden(
                "only the test's author or an admin can do this",
            ))
        }
    }
}

/// A new token: 256 random bits, behind a prefix that secret scanners can look for.
pub(crate) fn new_token() -> std::io::Result<String> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(|error| std::io::Error::other(error.to_string()))?;
    Ok(format!("elomill_{}", Digest::of(random)))
}
