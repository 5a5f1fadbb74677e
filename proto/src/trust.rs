//! Which certificates a client accepts from a coordinator.

use std::{fs, path::Path, sync::Arc};

use tokio_rustls::rustls::client::WebPkiServerVerifier;
use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::{DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use crate::BadEndpoint;

/// The cryptography that both ends of a connection use.
#[allow(deprecated, reason = "the alternative needs a far heavier build")]
pub fn crypto_provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

/// Accepts a certificate that chains to the roots, or that is itself in the user's file. The second
/// case is needed because `openssl req -x509` marks a self-signed certificate as a CA, and rustls
/// refuses a CA's certificate as a server's.
#[derive(Debug)]
pub(crate) struct CertificateVerifier {
    own: Vec<CertificateDer<'static>>,
    pub roots: Arc<WebPkiServerVerifier>,
}

impl CertificateVerifier {
    /// Trusts the certificates in a PEM file, or with none the system's roots.
    pub fn new(ca_cert: Option<&Path>) -> Result<Arc<Self>, BadEndpoint> {
        let own = ca_cert.map(read).transpose()?.unwrap_or_default();
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(match ca_cert {
            Some(_) => own.clone(),
            None => rustls_native_certs::load_native_certs().certs,
        });
        let roots = WebPkiServerVerifier::builder_with_provider(store.into(), crypto_provider());
        let roots = roots.build().map_err(|_| match ca_cert {
            Some(path) => unusable(path, &pem::Error::NoItemsFound),
            None => BadEndpoint::NoRoots,
        })?;
        Ok(Arc::new(Self { own, roots }))
    }
}

fn read(path: &Path) -> Result<Vec<CertificateDer<'static>>, BadEndpoint> {
    let text = fs::read(path)
        .map(elomill_arena::decode_text)
        .map_err(pem::Error::Io);
    text.and_then(|text| CertificateDer::pem_slice_iter(text.as_bytes()).collect())
        .map_err(|error| unusable(path, &error))
}

fn unusable(path: &Path, error: &pem::Error) -> BadEndpoint {
    BadEndpoint::CaCert {
        path: path.to_owned(),
        why: match error {
            pem::Error::Io(cause) => cause.to_string(),
            _ => "it holds no certificate in PEM form".to_owned(),
        },
    }
}

impl ServerCertVerifier for CertificateVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        // A copy of the certificate is not enough to pass: the handshake's signature, which the
        // methods below verify, proves that the server has the private key.
        if self.own.iter().any(|own| own == certificate) {
            return Ok(ServerCertVerified::assertion());
        }
        self.roots
            .verify_server_cert(certificate, chain, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.roots
            .verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.roots
            .verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.roots.supported_verify_schemes()
    }
}
