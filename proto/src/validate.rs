//! The small checks from which messages are validated.

use std::fmt::Display;

/// The longest name, label or other single line that a message may carry, in bytes.
pub const MAX_LINE: usize = 1024;

/// A message that does not describe a valid value.
#[derive(Debug, thiserror::Error)]
#[error("invalid {what}: {why}")]
pub struct Invalid {
    what: &'static str,
    why: String,
}

impl Invalid {
    /// Says that `what` is invalid, and why.
    pub fn new(what: &'static str, why: impl Display) -> Self {
        let why = why.to_string();
        Self { what, why }
    }

    /// The thing that is invalid.
    pub fn what(&self) -> &'static str {
        self.what
    }

    /// What is wrong with it.
    pub fn why(&self) -> &str {
        &self.why
    }
}

impl From<Invalid> for tonic::Status {
    fn from(invalid: Invalid) -> Self {
        Self::invalid_argument(invalid.to_string())
    }
}

/// Validates a field that must be present.
pub fn required<M, T>(what: &'static str, field: Option<M>) -> Result<T, Invalid>
where
    T: TryFrom<M, Error = Invalid>,
{
    field
        .ok_or_else(|| Invalid::new(what, "it is missing"))?
        .try_into()
}

/// Validates every message of a repeated field.
pub fn each<M, T>(messages: Vec<M>) -> Result<Vec<T>, Invalid>
where
    T: TryFrom<M, Error = Invalid>,
{
    messages.into_iter().map(T::try_from).collect()
}

/// Accepts a short text with no line break or other control character.
pub fn line(what: &'static str, text: String) -> Result<String, Invalid> {
    if text.len() > MAX_LINE {
        Err(Invalid::new(
            what,
            format!("it is longer than {MAX_LINE} bytes"),
        ))
    } else if text.contains(char::is_control) {
        Err(Invalid::new(
            what,
            format!("{text:?} has a control character"),
        ))
    } else {
        Ok(text)
    }
}

/// Like [`line`], for a field that may be absent.
pub fn optional_line(what: &'static str, text: Option<String>) -> Result<Option<String>, Invalid> {
    text.map(|text| line(what, text)).transpose()
}

/// Accepts a number that is not zero.
pub fn positive<N, T: TryFrom<N>>(what: &'static str, number: N) -> Result<T, Invalid> {
    T::try_from(number).map_err(|_| Invalid::new(what, "it is zero"))
}

/// Generates conversions between a protobuf enum and a Rust enum with the same variant names.
/// Messages hold such an enum as an `i32`, which `encode` returns and `decode` reads.
#[macro_export]
macro_rules! mirror_enum {
    ($vis:vis $encode:ident, $decode:ident: $domain:ty = $wire:ty, $what:literal, [$($variant:ident),+ $(,)?]) => {
        #[doc = concat!("The number by which messages give this ", $what, ".")]
        $vis fn $encode(value: $domain) -> i32 {
            match value {
                $(<$domain>::$variant => <$wire>::$variant.into(),)+
            }
        }

        #[doc = concat!("The ", $what, " that a message gives by this number.")]
        $vis fn $decode(number: i32) -> Result<$domain, $crate::Invalid> {
            match <$wire>::try_from(number) {
                $(Ok(<$wire>::$variant) => Ok(<$domain>::$variant),)+
                _ => Err($crate::Invalid::new($what, format!("{number} is not known"))),
            }
        }
    };
}
