//! Requests to a forge's API, with its pages and its rate limits.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{Method, Request, Response};

use super::connection::{Connection, ForgeKind};
use crate::Error;
use crate::http::{LONGEST_RETRY_AFTER, retry_after};

const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_BODY_BYTES: u64 = 64 << 20;
const MAX_PAGES: usize = 100;
const MAX_REASON_CHARS: usize = 400;
/// What GitHub asks for after a rate limit that names no time, and between two writes.
const UNSTATED_PAUSE: Duration = Duration::from_mins(1);
const PAUSE_AFTER_WRITE: Duration = Duration::from_secs(1);

/// Why something could not be done for now. It never holds the token.
#[derive(Debug)]
pub(super) struct Failure {
    pub reason: String,
    /// The status with which the forge refused this one request.
    pub status: Option<u16>,
    /// The least time to wait before any other request.
    pub pause: Option<Duration>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            reason: error.to_string(),
            status: None,
            pause: None,
        }
    }
}

/// A successful answer.
pub(super) struct Reply<T> {
    pub body: T,
    /// The time on the forge's clock, which also dates its events.
    pub date: Timestamp,
    /// The query that asks for the next page.
    next: Option<String>,
}

pub(super) struct Client {
    agent: Agent,
    root: String,
    token: String,
    pub is_github: bool,
    /// When the rate limit, which is used up, is renewed.
    renewal: Mutex<Instant>,
}

impl Client {
    pub fn new(connection: &Connection) -> Self {
        // A redirect could take the token to another host, or turn a write into a read.
        let config = crate::http::config(connection.url.starts_with("https:"))
            .timeout_global(Some(TIMEOUT))
            .max_redirects(0)
            .http_status_as_error(false);
        Self {
            agent: config.build().new_agent(),
            root: connection.api().0,
            token: connection.token.clone(),
            is_github: connection.kind == ForgeKind::GitHub,
            renewal: Mutex::new(Instant::now()),
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Reply<T>, Failure> {
        self.send(Method::GET, path, None).await
    }

    /// The items of all pages. Only the query is taken from a link, so the token stays on this host.
    pub async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        filter: &str,
    ) -> Result<Vec<T>, Failure> {
        let size = if self.is_github {
            "per_page=100"
        } else {
            "limit=50"
        };
        let (mut items, mut query) = (Vec::new(), format!("{filter}{size}"));
        for _ in 0..MAX_PAGES {
            // Gitea gives null for some lists that are empty.
            let page: Reply<Option<Vec<T>>> = self.get(&format!("{path}?{query}")).await?;
            items.extend(page.body.unwrap_or_default());
            match page.next {
                Some(next) => query = next,
                None => return Ok(items),
            }
        }
        Err(self.failure(
            &format!("GET {path} has over {MAX_PAGES} pages"),
            None,
            None,
        ))
    }

    pub async fn write(&self, method: Method, path: &str, body: Value) -> Result<Value, Failure> {
        let reply = self.send(method, path, Some(body)).await;
        if self.is_github {
            tokio::time::sleep(PAUSE_AFTER_WRITE).await;
        }
        Ok(reply?.body)
    }

    async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<Reply<T>, Failure> {
        let fail = |what: String, status, pause| {
            self.failure(&format!("{method} {path}: {what}"), status, pause)
        };
        let limited = |pause: Duration| {
            fail(
                format!("the rate limit is reached, for {} s", pause.as_secs()),
                None,
                Some(pause),
            )
        };
        if let Some(pause) = self.renewal.lock().checked_duration_since(Instant::now()) {
            return Err(limited(pause));
        }
        let answer = self.exchange(method.clone(), path, body).await;
        let answer = answer
            .map_err(|cause| fail(format!("the forge cannot be reached ({cause})"), None, None))?;

        let header = |name: &str| answer.headers().get(name)?.to_str().ok();
        let date = header("date").and_then(|it| DateTimeParser::new().parse_timestamp(it).ok());
        let date = date.unwrap_or_else(Timestamp::now);
        let reset =
            header("x-ratelimit-reset").filter(|_| header("x-ratelimit-remaining") == Some("0"));
        let until_reset = reset.and_then(|it| it.parse::<u64>().ok()).map(|second| {
            let seconds = second
                .saturating_sub_signed(date.as_second())
                .saturating_add(1);
            Duration::from_secs(seconds).min(LONGEST_RETRY_AFTER)
        });
        *self.renewal.lock() = Instant::now() + until_reset.unwrap_or_default();

        let status = answer.status();
        if status.is_success() {
            let body = serde_json::from_slice(answer.body());
            let body = body.map_err(|cause| {
                fail(
                    format!("the answer is not that of this kind of forge ({cause})"),
                    None,
                    None,
                )
            })?;
            return Ok(Reply {
                body,
                date,
                next: header("link").and_then(next_query),
            });
        }
        let refusal: Value = serde_json::from_slice(answer.body()).unwrap_or_default();
        let message = refusal["message"].as_str().unwrap_or_default();
        let asked = header("retry-after")
            .and_then(|it| retry_after(it, date))
            .max(until_reset);
        let said = format!("the forge answered {status}. {message}");
        Err(match status.as_u16() {
            403 if asked.is_some() || message.contains("rate limit") => {
                limited(asked.unwrap_or(UNSTATED_PAUSE))
            }
            429 => limited(asked.unwrap_or(UNSTATED_PAUSE)),
            401 | 502..=504 => fail(said, None, asked),
            300..=399 => fail(
                "the repository has moved; connect it at its new address".to_owned(),
                None,
                None,
            ),
            code => fail(said, Some(code), None),
        })
    }

    async fn exchange(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<Response<Vec<u8>>, String> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.root))
            .header("authorization", format!("Bearer {}", self.token));
        if self.is_github {
            request = request
                .header("accept", "application/vnd.github+json")
                .header("x-github-api-version", "2022-11-28");
        }
        let agent = self.agent.clone();
        let exchange = move || {
            let answer = match body {
                Some(body) => agent.run(
                    request
                        .header("content-type", "application/json")
                        .body(body.to_string())?,
                ),
                None => agent.run(request.body(())?),
            };
            let (head, body) = answer?.into_parts();
            let bytes = body
                .into_with_config()
                .limit(MAX_BODY_BYTES)
                .read_to_vec()?;
            Ok::<_, ureq::Error>(Response::from_parts(head, bytes))
        };
        let done = tokio::task::spawn_blocking(exchange).await;
        done.map_err(|cause| cause.to_string())?
            .map_err(|cause| cause.to_string())
    }

    /// Some forges quote the token in their refusals.
    fn failure(&self, reason: &str, status: Option<u16>, pause: Option<Duration>) -> Failure {
        let reason = reason
            .replace(&self.token, "TOKEN")
            .replace(char::is_control, " ");
        Failure {
            reason: format!("{:.MAX_REASON_CHARS$}", reason.trim()),
            status,
            pause,
        }
    }
}

/// The query of the link that a `Link` header marks as the next.
fn next_query(links: &str) -> Option<String> {
    let mut links = links.split('<').filter_map(|link| link.split_once('>'));
    let (url, _) = links.find(|(_, marks)| marks.contains("rel=\"next\""))?;
    Some(url.split_once('?')?.1.to_owned())
}
