//! What the coordinator's own HTTP requests have in common.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::config::ConfigBuilder;
use ureq::tls::{Certificate, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Proxy};

/// The longest pause that another server can ask for.
pub(crate) const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(24);

/// The system's certificates, and for `https` any proxy of the environment. For `http` ureq would
/// ask for a tunnel too, which most proxies refuse.
pub(crate) fn config(is_secure: bool) -> ConfigBuilder<AgentScope> {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = roots.iter().map(|it| Certificate::from_der(it).to_owned());
    let tls = TlsConfig::builder()
        .root_certs(roots.into())
        .unversioned_rustls_crypto_provider(elomill_proto::crypto_provider());
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(Proxy::try_from_env().filter(|_| is_secure))
        .user_agent(concat!("elomill/", env!("CARGO_PKG_VERSION")))
}

/// Reads `Retry-After`, which holds seconds or a date.
pub(crate) fn retry_after(text: &str, now: Timestamp) -> Option<Duration> {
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
}
