//! Why a connection cannot be set up.

use std::path::PathBuf;

/// An address or token that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BadEndpoint {
    /// The address is not an HTTP or HTTPS URL.
    #[error(
        "`{0}` is not a coordinator's address; write it as http://HOST:PORT or https://HOST:PORT"
    )]
    Url(String),
    /// The token cannot be sent in a header.
    #[error("the token has characters that no token has; copy it again")]
    Token,
    /// An invitation's link was given as the address or the token.
    #[error(
        "that link is an invitation: open it in a browser, make an account and then a token, and \
         pass that as --token, with the link's part before /join/ as --server"
    )]
    Invitation,
    /// The file of certificates to trust cannot be used.
    #[error("cannot use {} as --ca-cert: {why}", path.display())]
    CaCert {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        why: String,
    },
    /// There is nothing to check a certificate against.
    #[error("this system has no root certificates; install them, or pass --ca-cert FILE")]
    NoRoots,
}
