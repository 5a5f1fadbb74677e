//! The proxies, resolver and certificates of this machine, for the steps that may use the network.

use std::ffi::OsString;
use std::{env, path::PathBuf};

/// What it takes to look up a host and check its certificate. Their parent folders are not
/// readable, because they also hold private keys.
const FILES: &[&str] = &[
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/hosts",
    "/etc/nsswitch.conf",
    "/etc/resolv.conf",
    "/etc/services",
    "/etc/ca-certificates/extracted",
    "/etc/crypto-policies",
    "/etc/pki/ca-trust/extracted",
    "/etc/pki/tls/certs",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
];
const PROXY_VARIABLES: [&str; 7] = [
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "CARGO_HTTP_PROXY",
];
const CERTIFICATE_VARIABLES: [&str; 6] = [
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "CARGO_HTTP_CAINFO",
    "CARGO_HTTP_PROXY_CAINFO",
];
const OTHER_VARIABLES: [&str; 6] = [
    "no_proxy",
    "NO_PROXY",
    "CARGO_HTTP_MULTIPLEXING",
    "CARGO_HTTP_TIMEOUT",
    "CARGO_NET_RETRY",
    "GOPROXY",
];
const DNS_PORT: u16 = 53;
const HTTPS_PORT: u16 = 443;
/// Where curl and libgit2 look for a proxy that is named without a port.
const DEFAULT_PROXY_PORTS: [u16; 2] = [1080, 80];

/// The settings for proxies and certificates.
pub fn variables() -> impl Iterator<Item = (&'static str, OsString)> {
    let names = PROXY_VARIABLES.into_iter().chain(CERTIFICATE_VARIABLES);
    let names = names.chain(OTHER_VARIABLES);
    names.filter_map(|name| Some((name, env::var_os(name)?)))
}

/// The resolver's settings and the trusted certificates.
pub fn files() -> Vec<PathBuf> {
    let mut files: Vec<_> = FILES.iter().map(PathBuf::from).collect();
    for paths in CERTIFICATE_VARIABLES.into_iter().filter_map(env::var_os) {
        files.extend(env::split_paths(&paths).filter(|path| path.is_absolute()));
    }
    files
}

/// The TCP ports that downloads over HTTPS need.
pub fn download_ports() -> Vec<u16> {
    let proxies = PROXY_VARIABLES.into_iter().flat_map(env::var);
    let proxies = proxies.flat_map(|proxy| proxy_ports(&proxy));
    proxies.chain([DNS_PORT, HTTPS_PORT]).collect()
}

fn proxy_ports(url: &str) -> Vec<u16> {
    let last = url.trim_end_matches('/').rsplit_once(':');
    match last.and_then(|(_, port)| port.parse().ok()) {
        Some(port) => vec![port],
        None if url.is_empty() => Vec::new(),
        None => DEFAULT_PROXY_PORTS.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxys_port_is_found() {
        assert_eq!(proxy_ports("http://user:1234@proxy:3128/"), [3128]);
        assert_eq!(proxy_ports("[::1]:8080"), [8080]);
        assert_eq!(proxy_ports("http://user:1234@proxy"), DEFAULT_PROXY_PORTS);
        assert!(proxy_ports("").is_empty());
    }
}
