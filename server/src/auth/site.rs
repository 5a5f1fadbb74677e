//! How a coordinator is reached, and by whom.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri};
use elomill_proto::Invalid;

use crate::Tls;

/// Who may read tests, games, workers and metrics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Readers {
    /// Whoever can reach the port.
    #[default]
    Anyone,
    /// Developers and admins.
    Developers,
}

/// How a coordinator faces the network.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Site {
    /// Who may read.
    pub readers: Readers,
    /// The certificate with which it speaks TLS itself.
    pub tls: Option<Tls>,
    /// The address that people use, if it is not the one that it listens on.
    pub public_url: Option<WebAddress>,
    /// Whether every request comes through a proxy that appends to `X-Forwarded-For`.
    pub trust_forwarded_for: bool,
    /// The folder of release files that the pages offer. It must be safe to paste into a shell.
    #[doc(hidden)]
    pub download_url: Option<String>,
}

/// Where a request came from. The server puts one into the extensions of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visitor {
    /// The client's address, or the one that a trusted proxy gave.
    pub address: IpAddr,
    /// Whether the client used TLS, so that cookies can be `Secure`.
    pub secure: bool,
}

/// A scheme and a host, such as `https://tests.example.org`, with no path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WebAddress {
    pub(crate) secure: bool,
    pub(crate) authority: Authority,
}

impl Site {
    /// Where a request came from, on a connection that came from `peer`.
    pub(crate) fn visitor(&self, peer: Visitor, headers: &HeaderMap) -> Visitor {
        let forwarded = self.trust_forwarded_for.then(|| forwarded_for(headers));
        let proxy_has_tls =
            self.tls.is_none() && self.public_url.as_ref().is_some_and(|url| url.secure);
        Visitor {
            address: forwarded.flatten().unwrap_or(peer.address),
            secure: peer.secure || proxy_has_tls,
        }
    }

    /// Whether pages may be served under this `Host`. Unknown names are refused to prevent DNS
    /// rebinding, by which a web page reads this server through a visitor's browser.
    pub(crate) fn accepts_host(&self, listening: SocketAddr, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else {
            return false;
        };
        let name = authority.host();
        let is_address = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        let is_own_name = match &self.public_url {
            Some(url) => name.eq_ignore_ascii_case(url.authority.host()),
            // A public port may have names that the operator never gave. With TLS, the browser
            // checks the name against the certificate.
            None => !listening.ip().is_loopback() || self.tls.is_some(),
        };
        is_address || is_own_name || name.eq_ignore_ascii_case("localhost")
    }

    /// The scheme that the port itself speaks.
    pub fn scheme(&self) -> &'static str {
        scheme(self.tls.is_some())
    }
}

/// Only the last entry is trusted: the proxy appends it, and the client can forge the others.
fn forwarded_for(headers: &HeaderMap) -> Option<IpAddr> {
    let header = headers.get_all("x-forwarded-for").iter().next_back()?;
    let last = header.as_bytes().rsplit(|&byte| byte == b',').next()?;
    let last = str::from_utf8(last).ok()?.trim();
    let with_port = || Some(last.parse::<SocketAddr>().ok()?.ip());
    last.parse().ok().or_else(with_port)
}

fn scheme(secure: bool) -> &'static str {
    if secure { "https" } else { "http" }
}

impl WebAddress {
    /// The start of an `http` or `https` URL that has no user name.
    pub(crate) fn of(uri: &Uri) -> Option<Self> {
        let secure = match uri.scheme_str()? {
            "https" => true,
            "http" => false,
            _ => return None,
        };
        let authority = uri.authority()?.clone();
        let (text, host) = (authority.as_str(), authority.host());
        // `Uri` takes any text for a port, and then says that there is none.
        let has_sound_port = text == host || authority.port_u16().is_some();
        let is_sound = has_sound_port && !host.is_empty() && !text.contains('@');
        is_sound.then_some(Self { secure, authority })
    }
}

impl FromStr for WebAddress {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let is_bare = |uri: &Uri| uri.path_and_query().is_some_and(|path| path == "/");
        let uri = text.parse().ok().filter(is_bare);
        let why = "write it as https://HOST or http://HOST:PORT, with no path";
        uri.and_then(|uri| Self::of(&uri))
            .ok_or_else(|| Invalid::new("address", why))
    }
}

impl fmt::Display for WebAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", scheme(self.secure), self.authority)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_trusted_proxy_names_the_client_and_only_in_the_last_entry() {
        let peer = Visitor {
            address: [127, 0, 0, 1].into(),
            secure: false,
        };
        let proxied = Site {
            public_url: Some("https://tests.example".parse().unwrap()),
            trust_forwarded_for: true,
            ..Site::default()
        };
        for (lines, client) in [
            (&["192.0.2.1"][..], "192.0.2.1"),
            (&["198.51.100.1, 192.0.2.1:4000"], "192.0.2.1"),
            (&["198.51.100.1", "2001:db8::1"], "2001:db8::1"),
            (&["198.51.100.1, unknown"], "127.0.0.1"),
            (&[], "127.0.0.1"),
        ] {
            let mut headers = HeaderMap::new();
            for line in lines {
                headers.append("x-forwarded-for", line.parse().unwrap());
            }
            let address = client.parse().unwrap();
            assert_eq!(
                proxied.visitor(peer, &headers),
                Visitor {
                    address,
                    secure: true
                }
            );
            assert_eq!(Site::default().visitor(peer, &headers), peer);
        }
    }

    #[test]
    fn a_public_address_is_a_scheme_and_a_host() {
        let parse = |text: &str| text.parse::<WebAddress>().map(|url| url.to_string()).ok();
        assert_eq!(
            parse("http://tests.example:81/").unwrap(),
            "http://tests.example:81"
        );
        for text in [
            "tests.example",
            "ftp://tests.example",
            "https://tests.example/a",
            "https://a@tests.example",
            "https://tests.example:84430",
            "https://:8443",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
