//! What the coordinator's own HTTP requests have in common.

use ureq::config::ConfigBuilder;
use ureq::tls::{Certificate, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Proxy};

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
