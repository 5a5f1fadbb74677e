//! One HTTP POST to a webhook's address.

use std::error::Error;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use elomill_proto::Invalid;
use hyper::header::{CONTENT_TYPE, HOST, USER_AGENT};
use hyper::http::uri::PathAndQuery;
use hyper::{Request, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use crate::WebAddress;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_URL_BYTES: usize = 2048;

type Failure = Box<dyn Error + Send + Sync>;

/// An `http` or `https` URL.
#[derive(Clone, Debug)]
pub(crate) struct Receiver {
    address: WebAddress,
    path: PathAndQuery,
}

impl FromStr for Receiver {
    type Err = Invalid;

    fn from_str(url: &str) -> Result<Self, Invalid> {
        let parse = || {
            let uri: Uri = Some(url)
                .filter(|url| url.len() <= MAX_URL_BYTES)?
                .parse()
                .ok()?;
            Some(Self {
                address: WebAddress::of(&uri)?,
                path: uri.path_and_query()?.clone(),
            })
        };
        parse().ok_or_else(|| {
            Invalid::new(
                "webhook URL",
                "write it as https://HOST/PATH, with no user name",
            )
        })
    }
}

impl Receiver {
    pub fn host(&self) -> &str {
        self.address.authority.as_str()
    }

    /// Succeeds on a 2xx status. Redirects are not followed.
    pub async fn post(&self, json: String) -> Result<(), String> {
        match tokio::time::timeout(TIMEOUT, self.connect_and_send(json)).await {
            Ok(Ok(status)) if status.is_success() => Ok(()),
            Ok(Ok(status)) => Err(format!("it answered {status}")),
            Ok(Err(cause)) => Err(cause.to_string()),
            Err(_) => Err(format!("it did not answer in {} s", TIMEOUT.as_secs())),
        }
    }

    async fn connect_and_send(&self, json: String) -> Result<StatusCode, Failure> {
        let WebAddress { secure, authority } = &self.address;
        let name = authority.host().trim_matches(['[', ']']);
        let port = authority
            .port_u16()
            .unwrap_or(if *secure { 443 } else { 80 });
        let socket = TcpStream::connect((name, port)).await?;
        if !secure {
            return self.send(socket, json).await;
        }
        let connector = TlsConnector::from(Arc::new(elomill_proto::system_tls_config()?));
        self.send(
            connector
                .connect(name.to_owned().try_into()?, socket)
                .await?,
            json,
        )
        .await
    }

    async fn send(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        json: String,
    ) -> Result<StatusCode, Failure> {
        let request = Request::post(self.path.as_str())
            .header(HOST, self.host())
            .header(CONTENT_TYPE, "application/json")
            .header(USER_AGENT, concat!("elomill/", env!("CARGO_PKG_VERSION")))
            .body(json)?;
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
        // The connection ends once the sender is dropped with this block.
        let exchange = async move {
            sender
                .send_request(request)
                .await
                .map(|response| response.status())
        };
        Ok(tokio::join!(exchange, connection).0?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_web_addresses_are_taken() {
        for url in [
            "http://127.0.0.1:8/hook?key=1",
            "https://chat.example",
            "http://[::1]/a",
        ] {
            assert!(
                url.parse::<Receiver>()
                    .unwrap()
                    .path
                    .as_str()
                    .starts_with('/')
            );
        }
        for url in [
            "",
            "chat.example/a",
            "file:///a",
            "ftp://a.example/",
            "https://me:pw@a.example/",
            "http://a b/",
            "http://a.example:80800/",
        ] {
            assert!(url.parse::<Receiver>().is_err(), "{url}");
        }
    }
}
