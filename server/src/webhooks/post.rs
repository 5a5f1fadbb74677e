//! One HTTP POST to a webhook's address.

use std::str::FromStr;
use std::time::Duration;

use elomill_proto::Invalid;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::Body;
use ureq::http::header::RETRY_AFTER;
use ureq::http::{Response, StatusCode, Uri};

use crate::WebAddress;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_URL_BYTES: usize = 2048;
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(24);

/// An `http` or `https` URL.
#[derive(Clone, Debug)]
pub(crate) struct WebhookUrl {
    address: WebAddress,
    uri: Uri,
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
    pub async fn post(&self, json: String) -> Result<(), Failure> {
        let url = self.clone();
        let sent = tokio::task::spawn_blocking(move || url.send(&json)).await;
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

    fn send(&self, json: &str) -> Result<Response<Body>, ureq::Error> {
        let config = crate::http::config(self.address.secure)
            .timeout_global(Some(TIMEOUT))
            .max_redirects(0)
            .http_status_as_error(false);
        let request = config.build().new_agent().post(&self.uri);
        request.content_type("application/json").send(json)
    }
}

/// The header holds seconds or a date.
fn retry_after(text: &str, now: Timestamp) -> Option<Duration> {
    let wait = if let Ok(seconds) = text.parse() {
        Duration::try_from_secs_f64(seconds).ok()?
    } else {
        let date = DateTimeParser::new().parse_timestamp(text).ok()?;
        date.duration_since(now).try_into().ok()?
    };
    Some(wait.min(LONGEST_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_at_most_a_day() {
        let now = "2026-03-01T12:00:00Z".parse().unwrap();
        for (text, millis) in [
            ("120", Some(120_000)),
            ("0.25", Some(250)),
            ("Sun, 01 Mar 2026 12:01:30 GMT", Some(90_000)),
            ("99999999999", Some(86_400_000)),
            ("Sun, 01 Mar 2026 11:00:00 GMT", None),
            ("-1", None),
            ("NaN", None),
            ("soon", None),
        ] {
            let expected = millis.map(Duration::from_millis);
            assert_eq!(retry_after(text, now), expected, "{text}");
        }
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
