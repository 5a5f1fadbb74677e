//! Random secrets. Only their SHA-256 is stored; at 256 bits they need no slow hash.

use elomill_proto::Digest;

use crate::Error;

const HEX_DIGITS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum SecretKind {
    Token,
    Session,
    Invitation,
    Ticket,
}

impl SecretKind {
    pub fn generate(self) -> Result<String, Error> {
        let digits = Digest::of(random_bytes::<32>()?);
        Ok(format!("{}{digits}", self.prefix()))
    }

    /// Whether `text` has the form of this kind, so that none can be used as another.
    pub fn fits(self, text: &str) -> bool {
        text.strip_prefix(self.prefix())
            .is_some_and(|digits| digits.len() == HEX_DIGITS)
    }

    /// A token's prefix is one that secret scanners can look for.
    fn prefix(self) -> &'static str {
        match self {
            Self::Token => "elomill_",
            Self::Session => "session_",
            Self::Invitation | Self::Ticket => "",
        }
    }
}

pub(crate) fn random_bytes<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::system)?;
    Ok(bytes)
}
