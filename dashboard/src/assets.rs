//! The style sheets, scripts and icon, which are part of the binary.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::get;
use elomill_proto::Digest;

use crate::access::Audience;
use crate::error::{Error, Result};
use crate::routes::Routes;

pub const ROUTE: &str = "/assets/{version}/{name}";

macro_rules! embed {
    ($kind:literal: $($name:literal),+) => {
        &[$(Asset { name: $name, kind: $kind, content: include_str!(concat!("../assets/", $name)) }),+]
    };
}

struct Asset {
    name: &'static str,
    kind: &'static str,
    content: &'static str,
}

const ASSETS: [&[Asset]; 3] = [
    embed!("text/css; charset=utf-8": "base.css", "tests.css", "figures.css", "forms.css"),
    embed!("text/javascript; charset=utf-8": "page.js", "live.js", "morph.js", "forms.js", "board.js", "game.js", "play.js", "pointer.js"),
    embed!("image/svg+xml": "icon.svg"),
];

/// Changes with any asset, so that browsers can keep them for good.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let content: String = all().map(|asset| asset.content).collect();
    format!("{:.12}", Digest::of(content))
});

pub fn routes() -> Routes {
    Routes::default().route_for(Audience::Anyone, ROUTE, get(serve))
}

pub fn url(name: &str) -> String {
    format!("/assets/{}/{name}", *VERSION)
}

fn all() -> impl Iterator<Item = &'static Asset> {
    ASSETS.into_iter().flatten()
}

pub async fn serve(Path((version, name)): Path<(String, String)>) -> Result<impl IntoResponse> {
    let asset = all()
        .find(|asset| asset.name == name && version == *VERSION)
        .ok_or_else(|| Error::not_found("this release has no such file; load the page again"))?;
    let caching = (CACHE_CONTROL, "public, max-age=31536000, immutable");
    Ok(([(CONTENT_TYPE, asset.kind), caching], asset.content))
}
