//! One HTTP POST to a webhook's address.

use std::str::FromStr;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use elomill_proto::Invalid;
use jiff::Timestamp;
use ring::hmac;
use ureq::Body;
use ureq::http::header::RETRY_AFTER;
use ureq::http::{Response, StatusCode, Uri};

use crate::WebAddress;
use crate::http::retry_after;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_URL_BYTES: usize = 2048;

/// An `http` or `https` URL.
#[derive(Clone, Debug)]
pub(crate) struct WebhookUrl {
    address: WebAddress,
    uri: Uri,
}

/// What a webhook is sent. It is signed as Standard Webhooks 1.0 specifies.
pub(crate) struct Message {
    /// The same in every attempt.
    pub id: String,
    pub json: String,
    pub key: Vec<u8>,
}

impl Message {
    fn signature(&self, second: i64) -> String {
        let key = hmac::Key::new(hmac::HMAC_SHA256, &self.key);
        let tag = hmac::sign(
            &key,
            format!("{}.{second}.{}", self.id, self.json).as_bytes(),
        );
        format!("v1,{}", BASE64_STANDARD.encode(tag))
    }
}

/// A signing key, as the libraries for Standard Webhooks take it.
pub(crate) fn secret_of(key: &[u8]) -> String {
    format!("whsec_{}", BASE64_STANDARD.encode(key))
}

/// Why a message was not accepted.
#[derive(Debug, Default)]
pub(crate) struct Failure {
    pub reason: String,
    /// Whether the receiver says that there is no such address.
    pub is_gone: bool,
    /// How long the receiver asks to be left alone.
    pub retry_after: Duration,
}

impl FromStr for WebhookUrl {
    type Err = Invalid;

    fn from_str(url: &str) -> Result<Self, Invalid> {
        let parse = || {
            let uri: Uri = Some(url)
                .filter(|url| url.len() <= MAX_URL_BYTES)?
                .parse()
                .ok()?;
            Some(Self {
                address: WebAddress::of(&uri)?,
                uri,
            })
        };
        parse().ok_or_else(|| {
            Invalid::new(
                "webhook URL",
                "write it as https://HOST/PATH, with no user name",
            )
        })
    }
}

impl WebhookUrl {
    pub fn host(&self) -> &str {
        self.address.authority.as_str()
    }

    /// Succeeds on a 2xx status. Redirects are not followed.
    pub async fn post(&self, message: Message) -> Result<(), Failure> {
        let url = self.clone();
        let sent = tokio::task::spawn_blocking(move || url.send(&message)).await;
        let reason = match sent {
            Ok(Ok(answer)) if answer.status().is_success() => return Ok(()),
            Ok(Ok(answer)) => {
                let (status, wait) = (answer.status(), answer.headers().get(RETRY_AFTER));
                let wait = wait.and_then(|wait| retry_after(wait.to_str().ok()?, Timestamp::now()));
                return Err(Failure {
                    reason: format!("it answered {status}"),
                    is_gone: [StatusCode::NOT_FOUND, StatusCode::GONE].contains(&status),
                    retry_after: wait.unwrap_or_default(),
                });
            }
            Ok(Err(ureq::Error::Timeout(_))) => {
                format!("it did not answer in {} s", TIMEOUT.as_secs())
            }
            Ok(Err(cause)) => cause.to_string(),
            Err(cause) => cause.to_string(),
        };
        Err(Failure {
            reason,
            ..Failure::default()
        })
    }

    fn send(&self, message: &Message) -> Result<Response<Body>, ureq::Error> {
        let config = crate::http::config(self.address.secure)
            .timeout_global(Some(TIMEOUT))
            .max_redirects(0)
            .http_status_as_error(false);
        let request = config.build().new_agent().post(&self.uri);
        let second = Timestamp::now().as_second();
        request
            .content_type("application/json")
            .header("webhook-id", &message.id)
            .header("webhook-timestamp", second)
            .header("webhook-signature", message.signature(second))
            .send(&message.json)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_is_that_of_the_reference_library() {
        let message = Message {
            id: "m-1".into(),
            json: r#"{"a":1}"#.into(),
            key: vec![b'k'; 32],
        };
        // From the Python package standardwebhooks.
        assert_eq!(
            message.signature(1_800_000_000),
            "v1,OHvf7vzBsfAISx5r46YakcVntxdRcZE4qPuzAafkBQk="
        );
    }

    #[test]
    fn only_plain_web_addresses_are_taken() {
        for url in [
            "http://127.0.0.1:8/hook?key=1",
            "https://chat.example",
            "http://[::1]/a",
        ] {
            assert!(
                url.parse::<WebhookUrl>()
                    .unwrap()
                    .uri
                    .path()
                    .starts_with('/')
            );
        }
        for url in [
            "",
            "chat.example/a",
            "file:///a",
            "ftp://a.example/",
            "https://me:pw@a.example/",
            "http://a b/",
            "http://a.example:80800/",
        ] {
            assert!(url.parse::<WebhookUrl>().is_err(), "{url}");
        }
    }
}
