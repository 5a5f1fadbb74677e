//! Released items that Elomill itself no longer uses.

use std::sync::Arc;

use tokio_rustls::rustls::ClientConfig;

use crate::trust::CertificateVerifier;
use crate::{BadEndpoint, crypto_provider};

/// The TLS settings of a client that trusts the system's root certificates.
pub fn system_tls_config() -> Result<ClientConfig, BadEndpoint> {
    let builder = ClientConfig::builder_with_provider(crypto_provider())
        .with_safe_default_protocol_versions();
    let builder = builder.map_err(|_| BadEndpoint::NoRoots)?;
    Ok(builder
        .with_webpki_verifier(Arc::clone(&CertificateVerifier::new(None)?.roots))
        .with_no_client_auth())
}
