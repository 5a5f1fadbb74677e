//! Query strings: reading them, and writing them into links.

use std::num::NonZeroU32;

use axum::extract::{self, FromRequestParts};
use axum::http::request::Parts;
use elomill_proto::TestId;
use elomill_server::PairFilter;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Like axum's, but a field that a form has left blank counts as absent.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self> {
        let query = request.uri.query().unwrap_or_default();
        let mut fields: Vec<(String, String)> =
            serde_urlencoded::from_str(query).map_err(Error::bad_request)?;
        fields.retain(|(_, value)| !value.trim().is_empty());
        let uri = link("/", &fields).parse().map_err(Error::bad_request)?;
        match extract::Query::try_from_uri(&uri) {
            Ok(extract::Query(value)) => Ok(Self(value)),
            Err(rejection) => Err(Error::bad_request(rejection.body_text())),
        }
    }
}

/// Which page of a list is wanted.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub struct Paging {
    /// From 1; a page has 50 items.
    #[serde(default = "first_page")]
    pub page: NonZeroU32,
}

fn first_page() -> NonZeroU32 {
    NonZeroU32::MIN
}

/// Which of a test's pairs are wanted.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PairQuery {
    /// Which pairs.
    pub show: PairFilter,
    /// The first index.
    pub from: u64,
}

/// Which diff is wanted.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub struct DiffQuery {
    /// Another test, whose base takes the place of this one's.
    pub against: Option<TestId>,
}

/// Whose branches are wanted.
#[derive(Clone, Deserialize, JsonSchema)]
pub struct ForkQuery {
    /// The address of a fork on the engine's host.
    pub fork: Option<String>,
}

/// Which part of the audit log is wanted.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub struct LogQuery {
    /// The id of the oldest entry that is known.
    pub before: Option<i64>,
}

impl LogQuery {
    pub const SIZE: u32 = 100;
}

/// Which series are wanted: the newest, or the newest of those before one.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub struct SeriesQuery {
    /// The id of the oldest series that is known.
    pub before: Option<TestId>,
}

/// `path`, with the fields that have a value as its query.
pub fn link(path: &str, fields: &impl Serialize) -> String {
    match serde_urlencoded::to_string(fields) {
        Ok(query) if !query.is_empty() => format!("{path}?{query}"),
        _ => path.to_owned(),
    }
}

/// The address of one page of the list at `list`.
pub fn page_link(list: &str, page: u64) -> String {
    let separator = if list.contains('?') { '&' } else { '?' };
    format!("{list}{separator}page={page}")
}
