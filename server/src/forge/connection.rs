//! What an admin has said about an engine's forge.

use axum::http::Uri;
use elomill_proto::Invalid;
use elomill_submit::{GitUrl, Registration, SettingError};
use jiff::Timestamp;
use ring::hmac;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, WebAddress};

const GITHUB: &str = "https://github.com/";
const DEFAULT_POLL_SECONDS: u32 = 60;
const MAX_POLL_SECONDS: u32 = 3600;
/// Each poll may edit a comment, and GitHub allows 500 such requests an hour.
const MIN_POLL_SECONDS_ON_GITHUB: u32 = 20;
const MAX_SECRET_BYTES: usize = 1024;

/// The software that hosts a repository.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ForgeKind {
    /// github.com, or GitHub Enterprise.
    GitHub,
    /// Gitea.
    Gitea,
    /// Forgejo, which has Gitea's API.
    Forgejo,
}

/// What to change about a connection. `None` keeps a part, or gives it its default.
#[derive(Clone, Copy, Default)]
pub struct ForgeChange<'a> {
    /// By default GitHub, if the repository is on github.com.
    pub kind: Option<ForgeKind>,
    /// The repository's page. By default it follows from the engine's git address.
    pub url: Option<&'a str>,
    /// For the forge's API.
    pub token: Option<&'a str>,
    /// With which the forge signs its deliveries.
    pub secret: Option<&'a str>,
    /// The seconds between two looks at the forge that no delivery has asked for.
    pub poll_seconds: Option<u32>,
}

/// It has no `Debug`, so that the token cannot reach a log.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Connection {
    pub engine: String,
    pub kind: ForgeKind,
    /// As `https://HOST/OWNER/NAME`, perhaps with a longer path.
    pub url: String,
    pub token: String,
    pub secret: Option<String>,
    pub poll_seconds: u32,
}

/// How a connection has fared. The table `forges` explains the fields.
pub(crate) struct Health {
    pub deliveries: u64,
    pub accepted_at: Option<Timestamp>,
    pub refused_at: Option<Timestamp>,
    pub problem: Option<String>,
}

impl ForgeChange<'_> {
    pub(super) fn applied_to(
        self,
        old: Option<Connection>,
        engine: &Registration,
    ) -> Result<Connection, Error> {
        let refuse = |key, problem: &str| Error::from(SettingError::new(key, problem));
        let usual = old
            .as_ref()
            .map_or_else(|| engine.url.web_address(), |old| old.url.clone());
        let url = repository_page(self.url.unwrap_or(&usual))?;
        // A stored token is never sent to another address than the one for which it was given.
        let old = old.filter(|old| old.url.eq_ignore_ascii_case(&url));
        let old = old.as_ref();
        let is_github = url.starts_with(GITHUB);
        let kind = self.kind.or(old.map(|old| old.kind));
        let kind = is_github.then_some(ForgeKind::GitHub).or(kind);
        let kind = kind
            .ok_or_else(|| refuse("kind", "say whether the forge is github, gitea or forgejo"))?;
        let token = self.token.or(old.map(|old| old.token.as_str()));
        let token = token.ok_or_else(|| {
            refuse(
                "token",
                "give a token; a stored one is kept only for the same address",
            )
        })?;
        if token.is_empty()
            || token.len() > MAX_SECRET_BYTES
            || !token.bytes().all(|it| it.is_ascii_graphic())
        {
            return Err(refuse("token", "paste the token alone, with no spaces"));
        }
        if self.secret.is_some_and(|it| it.len() > MAX_SECRET_BYTES) {
            return Err(refuse(
                "secret",
                &format!("it is over {MAX_SECRET_BYTES} bytes"),
            ));
        }
        let poll_seconds = self
            .poll_seconds
            .or(old.map(|old| old.poll_seconds))
            .unwrap_or(DEFAULT_POLL_SECONDS);
        let least = if is_github {
            MIN_POLL_SECONDS_ON_GITHUB
        } else {
            1
        };
        if !(least..=MAX_POLL_SECONDS).contains(&poll_seconds) {
            return Err(refuse(
                "poll_seconds",
                &format!("give from {least} to {MAX_POLL_SECONDS} seconds"),
            ));
        }
        Ok(Connection {
            engine: engine.name.clone(),
            kind,
            url,
            token: token.to_owned(),
            secret: self
                .secret
                .or(old.and_then(|old| old.secret.as_deref()))
                .map(str::to_owned),
            poll_seconds,
        })
    }
}

fn repository_page(text: &str) -> Result<String, Invalid> {
    let read = || {
        let uri: Uri = text.parse::<GitUrl>().ok()?.web_address().parse().ok()?;
        let path = uri.path().trim_end_matches('/').trim_end_matches(".git");
        let site = WebAddress::of(&uri)?.to_string().to_lowercase();
        (path.matches('/').count() >= 2 && !path.contains("//")).then(|| site + path)
    };
    read().ok_or_else(|| {
        Invalid::new(
            "url",
            "write the repository's page as https://HOST/OWNER/NAME",
        )
    })
}

impl Connection {
    pub fn missing(engine: &str) -> Error {
        Error::NotInCatalog("connection to a forge for the engine", engine.to_owned())
    }

    /// The author of its tests. No invited person can have such a name.
    pub fn account(&self) -> String {
        format!("{}@forge", self.engine)
    }

    /// The root of the API, and the repository's path below that.
    pub(super) fn api(&self) -> (String, String) {
        let mut parts = self.url.rsplitn(3, '/');
        let [name, owner, site] = [(); 3].map(|()| parts.next().unwrap_or_default());
        let root = match self.kind {
            ForgeKind::GitHub if self.url.starts_with(GITHUB) || site.ends_with(".ghe.com") => {
                site.replacen("://", "://api.", 1)
            }
            ForgeKind::GitHub => format!("{site}/api/v3"),
            ForgeKind::Gitea | ForgeKind::Forgejo => format!("{site}/api/v1"),
        };
        (root, format!("/repos/{owner}/{name}"))
    }

    /// Checks the value of `X-Hub-Signature-256`, in constant time.
    pub(super) fn has_signed(&self, body: &[u8], signature: &str) -> bool {
        let tag = signature
            .strip_prefix("sha256=")
            .and_then(|digits| hex::decode(digits).ok());
        self.secret.as_ref().zip(tag).is_some_and(|(secret, tag)| {
            let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
            hmac::verify(&key, body, &tag).is_ok()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn connect(git: &str, kind: Option<ForgeKind>) -> Result<Connection, Error> {
        let engine = Registration {
            name: "Toy".into(),
            url: git.parse().unwrap(),
            project: None,
            network: None,
        };
        let secret = Some("It's a Secret to Everybody");
        ForgeChange {
            kind,
            token: Some("t"),
            secret,
            ..ForgeChange::default()
        }
        .applied_to(None, &engine)
    }

    #[test]
    fn the_api_follows_from_the_engines_address() {
        let (github, gitea) = (Some(ForgeKind::GitHub), Some(ForgeKind::Gitea));
        for (git, kind, root) in [
            (
                "git@GitHub.com:club/toy.git",
                None,
                "https://api.github.com",
            ),
            (
                "https://club.ghe.com/club/toy/",
                github,
                "https://api.club.ghe.com",
            ),
            (
                "https://git.test/club/toy",
                github,
                "https://git.test/api/v3",
            ),
            (
                "http://git.test:81/forge/club/toy.git",
                gitea,
                "http://git.test:81/forge/api/v1",
            ),
        ] {
            assert_eq!(
                connect(git, kind).unwrap().api(),
                (root.into(), "/repos/club/toy".into())
            );
        }
        assert!(connect("https://git.test/toy", gitea).is_err());
        assert!(connect("https://git.test/club/toy", None).is_err());
    }

    #[test]
    fn the_signature_that_github_publishes_as_an_example_holds() {
        let mut connection = connect("https://github.com/club/toy", None).unwrap();
        let signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
        assert!(connection.has_signed(b"Hello, World!", signature));
        assert!(!connection.has_signed(b"Hello, World?", signature));
        assert!(!connection.has_signed(b"Hello, World!", &signature[..40]));
        connection.secret = None;
        assert!(!connection.has_signed(b"Hello, World!", signature));
    }
}
