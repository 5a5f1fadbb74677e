//! The operator's certificate.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{self, ServerConfig};

use crate::Error;

/// A certificate chain and its key, ready to serve.
#[derive(Clone, Debug)]
pub struct Tls(Arc<ServerConfig>);

impl Tls {
    /// Reads a chain, with the server's own certificate first, and its key. Both are PEM files.
    pub fn load(chain_path: &Path, key_path: &Path) -> Result<Self, Error> {
        let chain = read_chain(chain_path).map_err(unreadable(chain_path, "certificate"))?;
        let key = PrivateKeyDer::from_pem_file(key_path)
            .map_err(unreadable(key_path, "unencrypted private key"))?;
        let mut config = ServerConfig::builder_with_provider(elomill_proto::crypto_provider())
            .with_safe_default_protocol_versions()
            .map_err(Error::system)?
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .map_err(|error| match error {
                rustls::Error::InconsistentKeys(_) => {
                    let chain = chain_path.display();
                    let why = format!("it is not the key of the first certificate in {chain}");
                    unusable(key_path, why)
                }
                rustls::Error::InvalidCertificate(_) => unusable(chain_path, error.to_string()),
                _ => unusable(key_path, error.to_string()),
            })?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Self(Arc::new(config)))
    }

    pub(crate) fn acceptor(&self) -> TlsAcceptor {
        Arc::clone(&self.0).into()
    }
}

fn read_chain(path: &Path) -> Result<Vec<CertificateDer<'static>>, pem::Error> {
    let chain = CertificateDer::pem_file_iter(path)?.collect::<Result<Vec<_>, _>>()?;
    if chain.is_empty() {
        return Err(pem::Error::NoItemsFound);
    }
    Ok(chain)
}

fn unreadable(path: &Path, wanted: &str) -> impl FnOnce(pem::Error) -> Error {
    move |error| match error {
        pem::Error::Io(cause) => Error::at(path)(cause),
        _ => unusable(path, format!("it holds no {wanted} in PEM form")),
    }
}

fn unusable(path: &Path, why: String) -> Error {
    Error::at(path)(io::Error::new(ErrorKind::InvalidData, why))
}
