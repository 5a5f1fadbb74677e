//! Telling other systems of verdicts.

mod message;
mod post;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::post::{Message, WebhookUrl, secret_of};

/// An address that is told whenever a test comes to its end by itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Webhook {
    /// Its number.
    pub id: i64,
    /// The host of its URL. The rest is a secret, and is never shown.
    pub host: String,
    /// What it is sent.
    pub format: WebhookFormat,
    /// When it was added.
    pub created_at: Timestamp,
    /// The messages that it has yet to accept.
    pub waiting: u64,
    /// Why the latest attempt failed, if it did.
    pub last_error: Option<String>,
    /// With which its messages are signed, as Standard Webhooks specifies.
    #[doc(hidden)]
    pub secret: String,
}

/// The shape of a webhook's messages.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum WebhookFormat {
    /// The test as the API gives it, with a link to its page.
    Json,
    /// A message for a Discord channel.
    Discord,
    /// A message for a Slack channel.
    Slack,
}
