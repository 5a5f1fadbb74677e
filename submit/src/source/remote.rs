//! The addresses from which a coordinator is willing to fetch.

use std::collections::BTreeMap;
use std::str::FromStr;

use elomill_proto::Invalid;
use elomill_proto::validate::MAX_LINE;

use super::git::Git;
use crate::SubmitError;

/// A repository on a host. It cannot be a folder, an option or a command, and holds no password.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitUrl {
    text: String,
    /// With any port.
    host: String,
}

impl GitUrl {
    /// As it was given.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether `other` is such an address too, on the same host and port.
    pub fn shares_host_with(&self, other: &str) -> bool {
        (other.parse::<Self>()).is_ok_and(|other| other.host.eq_ignore_ascii_case(&self.host))
    }

    /// Where a forge shows the repository.
    pub fn web_address(&self) -> String {
        let path = match self.text.split_once("://") {
            Some(("http" | "https", _)) => return self.text.clone(),
            Some((_, rest)) => rest.split_once('/'),
            None => self.text.split_once(':'),
        };
        // The port is that of git or SSH.
        let host = self.host.split(':').next().unwrap_or_default();
        format!(
            "https://{host}/{}",
            path.unwrap_or_default().1.trim_start_matches('/')
        )
    }

    /// Whether `other` names the same repository, if perhaps by another protocol.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let plain = |url: &Self| {
            url.web_address()
                .trim_end_matches('/')
                .trim_end_matches(".git")
                .to_lowercase()
        };
        plain(self) == plain(other)
    }

    /// Asks the host for the names of the branches.
    pub fn branches(&self) -> Result<Vec<String>, SubmitError> {
        Ok(self.tips()?.into_keys().collect())
    }

    /// Asks the host for the commit of each branch.
    pub fn tips(&self) -> Result<BTreeMap<String, String>, SubmitError> {
        let listing = self.list("refs/heads/*")?;
        let pairs = listing
            .lines()
            .filter_map(|line| line.split_once("\trefs/heads/"));
        Ok(pairs
            .map(|(commit, name)| (name.to_owned(), commit.to_owned()))
            .collect())
    }

    /// Asks the host for the refs that match `pattern`, each on a line after its commit.
    pub fn list(&self, pattern: &str) -> Result<String, SubmitError> {
        let nowhere = tempfile::tempdir()?;
        let listing =
            Git::in_folder(nowhere.path()).text(&["ls-remote", "--", &self.text, pattern]);
        let explain = |words: &str| format!("the coordinator cannot read the repository: {words}");
        listing.map_err(|error| error.for_setting("url", explain))
    }
}

impl FromStr for GitUrl {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let why = "write it as https://HOST/PATH or git@HOST:PATH, with no password";
        let host = host_of(text).ok_or_else(|| Invalid::new("url", why))?;
        let (text, host) = (text.to_owned(), host.to_owned());
        Ok(Self { text, host })
    }
}

fn host_of(url: &str) -> Option<&str> {
    let made_of = |text: &str, marks: &str| {
        (text.chars()).all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    let is_name = |text: &str, marks: &str| {
        text.starts_with(|c: char| c.is_ascii_alphanumeric()) && made_of(text, marks)
    };
    let (authority, path, is_ssh) = match url.split_once("://") {
        Some((scheme @ ("https" | "http" | "git" | "ssh"), rest)) => {
            let (authority, path) = rest.split_once('/')?;
            (authority, path, scheme == "ssh")
        }
        Some(_) => return None,
        None => {
            let (authority, path) = url.split_once(':')?;
            (authority.contains('@').then_some(authority)?, path, true)
        }
    };
    let host = match authority.split_once('@') {
        Some((user, host)) => (is_ssh && is_name(user, "._-")).then_some(host)?,
        None => authority,
    };
    let has_plain_path = !path.is_empty() && !path.starts_with('-') && made_of(path, "/._-~+%");
    (url.len() <= MAX_LINE && is_name(host, ".-:") && has_plain_path).then_some(host)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_repository_on_a_host_is_taken() {
        for (url, host) in [
            ("https://git.test/team/engine.git", Some("git.test")),
            ("http://127.0.0.1:81/engine", Some("127.0.0.1:81")),
            ("ssh://git@git.test:22/~team/engine", Some("git.test:22")),
            ("git@git.test:team/engine", Some("git.test")),
            ("/srv/engine", None),
            ("../engine", None),
            ("./a@b:engine", None),
            ("file:///srv/engine", None),
            ("file:/srv/engine", None),
            ("ext::true", None),
            ("--upload-pack=true", None),
            ("ssh://-oUser=x/engine", None),
            ("-x@git.test:engine", None),
            ("git@git.test:-engine", None),
            ("https://secret@git.test/engine", None),
            ("https://git.test/a b", None),
            ("https:///engine", None),
        ] {
            assert_eq!(host_of(url), host, "{url}");
        }
    }
}
