//! A client's connection to a coordinator.

use std::net::IpAddr;
use std::path::Path;
use std::{error::Error, io, iter, time::Duration};

use tokio_rustls::rustls::{self, CertificateError, InvalidMessage};
use tonic::codegen::http::StatusCode;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::{Interceptor, interceptor::InterceptedService};
use tonic::transport::{Channel, ClientTlsConfig, Endpoint, Uri};
use tonic::{Code, Request, Status};

use crate::trust::CertificateVerifier;
use crate::v1::{
    accounts_client::AccountsClient, blobs_client::BlobsClient,
    test_series_client::TestSeriesClient, tests_client::TestsClient, work_client::WorkClient,
};
use crate::{BadEndpoint, Peer};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Without pings, a connection that the network drops silently would hang for ever.
const PING_INTERVAL: Duration = Duration::from_secs(30);
const PING_TIMEOUT: Duration = Duration::from_secs(20);

/// Tonic reports the HTTP status of a proxy's error page only inside its error message. Each entry
/// is that message's prefix and the text before the status, for a response with a body and without.
const PROXY_STATUS_PATTERNS: [(&str, &str); 2] = [
    ("protocol error: received message", "with status: "),
    ("grpc-status header missing", "status code "),
];
/// Tonic's error message for a response that ends in the middle of a gRPC message.
const TRUNCATED_MESSAGE: &str = "Unexpected EOF";

/// What the generated clients send their requests through.
pub type Transport = InterceptedService<Channel, Bearer>;

/// One HTTP/2 connection, made on first use and made again after it breaks. Clones share it.
#[derive(Clone, Debug)]
pub struct Connection {
    channel: Channel,
    bearer: Bearer,
    url: String,
    exposes_token: bool,
}

/// Adds the token to each request.
#[derive(Clone, Debug)]
pub struct Bearer {
    header: Option<AsciiMetadataValue>,
    announces: bool,
}

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if self.announces {
            Peer::announce(request.metadata_mut().as_mut());
        }
        if let Some(header) = &self.header {
            request
                .metadata_mut()
                .insert("authorization", header.clone());
        }
        Ok(request)
    }
}

impl Connection {
    /// Prepares a connection to `url`, where `http://` may be left out. Needs a Tokio runtime.
    pub fn new(url: &str, token: Option<&str>) -> Result<Self, BadEndpoint> {
        Self::trusting(url, token, None)
    }

    /// Like [`Self::new`]. For `https://`, the PEM file `ca_cert` replaces the system's roots.
    pub fn trusting(
        url: &str,
        token: Option<&str>,
        ca_cert: Option<&Path>,
    ) -> Result<Self, BadEndpoint> {
        if token
            .into_iter()
            .chain([url])
            .any(|it| it.contains("/join/"))
        {
            return Err(BadEndpoint::Invitation);
        }
        let bad_url = || BadEndpoint::Url(url.to_owned());
        let address = url.trim().trim_end_matches('/');
        let url = match address.split_once("://") {
            None => format!("http://{address}"),
            Some(("http" | "https", _)) => address.to_owned(),
            Some(_) => return Err(bad_url()),
        };
        let mut endpoint = Endpoint::from_shared(url.clone())
            .ok()
            .filter(|endpoint| has_host_and_valid_port(endpoint.uri()))
            .ok_or_else(bad_url)?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT);
        if is_encrypted(endpoint.uri()) {
            let tls = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
            let secured =
                endpoint.tls_config_with_verifier(tls, CertificateVerifier::new(ca_cert)?);
            endpoint = secured.map_err(|_| bad_url())?;
        }
        let header = token.map(bearer_header).transpose()?;
        Ok(Self {
            exposes_token: header.is_some() && is_unencrypted_remote(endpoint.uri()),
            channel: endpoint.connect_lazy(),
            bearer: Bearer {
                header,
                announces: false,
            },
            url,
        })
    }

    /// Sends this release's capabilities with each call. It is off by default, because another
    /// program that uses this crate need not have them. Internal to Elomill.
    #[doc(hidden)]
    #[must_use]
    pub fn announcing(mut self) -> Self {
        self.bearer.announces = true;
        self
    }

    fn transport(&self) -> Transport {
        InterceptedService::new(self.channel.clone(), self.bearer.clone())
    }

    /// Whether calls would send a token in clear text to another host.
    pub fn exposes_token(&self) -> bool {
        self.exposes_token
    }

    /// Whether the call reached a proxy, but not the coordinator behind it.
    #[doc(hidden)]
    pub fn ended_at_proxy(status: &Status) -> bool {
        proxy_status(status).is_some()
    }

    /// The coordinator's address, which is also that of its dashboard.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The service that submits, lists and controls tests.
    pub fn tests(&self) -> TestsClient<Transport> {
        TestsClient::new(self.transport())
    }

    /// The service for chains, races and other series of tests.
    pub fn series(&self) -> TestSeriesClient<Transport> {
        TestSeriesClient::new(self.transport())
    }

    /// The service that edits, extends and deletes tests. Internal to Elomill.
    #[doc(hidden)]
    pub fn changes(&self) -> crate::v1::changes_client::ChangesClient<Transport> {
        crate::v1::changes_client::ChangesClient::new(self.transport())
    }

    /// The service for accounts and tokens.
    pub fn accounts(&self) -> AccountsClient<Transport> {
        AccountsClient::new(self.transport())
    }

    /// The service for workers.
    pub fn work(&self) -> WorkClient<Transport> {
        WorkClient::new(self.transport())
    }

    /// The service for files.
    pub fn blobs(&self) -> BlobsClient<Transport> {
        BlobsClient::new(self.transport())
    }
}

/// `Uri` accepts an empty host, and a port such as `80800`, which it would replace by 80 or 443.
fn has_host_and_valid_port(uri: &Uri) -> bool {
    uri.authority().is_some_and(|authority| {
        let host = authority.host();
        !host.is_empty() && (authority.port().is_some() || authority.as_str().ends_with(host))
    })
}

fn is_encrypted(uri: &Uri) -> bool {
    uri.scheme_str() == Some("https")
}

fn is_unencrypted_remote(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default();
    let is_this_machine = match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host.eq_ignore_ascii_case("localhost"),
    };
    !is_encrypted(uri) && !is_this_machine
}

fn bearer_header(token: &str) -> Result<AsciiMetadataValue, BadEndpoint> {
    let header = format!("Bearer {}", token.trim()).parse();
    let mut header: AsciiMetadataValue = header.map_err(|_| BadEndpoint::Token)?;
    header.set_sensitive(true);
    Ok(header)
}

/// Whether the same call may succeed later: the coordinator is busy, away or was cut off.
pub fn is_transient(status: &Status) -> bool {
    if let Some(answer) = proxy_status(status) {
        return answer.is_server_error()
            || [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS].contains(&answer);
    }
    // Tonic sets a source only if the transport failed, never on a status that the coordinator
    // sent.
    status.source().is_some()
        || (status.code() == Code::Internal && status.message().starts_with(TRUNCATED_MESSAGE))
        || matches!(
            status.code(),
            Code::Unavailable
                | Code::Aborted
                | Code::Cancelled
                | Code::DeadlineExceeded
                | Code::Unknown
        )
}

/// The HTTP status of an answer that was not gRPC, and so came from a proxy or another server.
fn proxy_status(status: &Status) -> Option<StatusCode> {
    let (_, rest) = PROXY_STATUS_PATTERNS
        .iter()
        .find_map(|(start, before_status)| {
            let message = status.message().strip_prefix(start)?;
            message.split_once(before_status)
        })?;
    rest.get(..3)?.parse().ok()
}

/// Why a call failed, for people: the innermost cause, which says more than "transport error".
pub fn reason_for(status: &Status) -> String {
    if let Some(answer) = proxy_status(status) {
        let advice = match answer {
            StatusCode::PAYLOAD_TOO_LARGE => {
                "; raise its limit on a request's size, in nginx with `client_max_body_size 0`"
            }
            _ if is_transient(status) => "",
            _ => "; check the address, and that the proxy passes gRPC on",
        };
        return format!("a proxy answered {answer}{advice}");
    }
    match iter::successors(status.source(), |&error| error.source()).last() {
        // This is how HTTP/2 takes an answer in TLS, or in HTTP/1.
        Some(cause) if cause.to_string().contains("frame with invalid size") => {
            "it does not answer in plain gRPC; if it uses TLS, begin its address with https://"
                .to_owned()
        }
        Some(cause) => tls_advice(cause).map_or_else(|| cause.to_string(), str::to_owned),
        None if status.message().is_empty() => status.code().description().to_owned(),
        None => status.message().to_owned(),
    }
}

fn tls_advice(cause: &(dyn Error + 'static)) -> Option<&'static str> {
    use CertificateError::{BadSignature, Other, UnknownIssuer};
    match cause
        .downcast_ref::<io::Error>()?
        .get_ref()?
        .downcast_ref()?
    {
        // Rustls reports a self-signed certificate that is marked as a CA as `Other`.
        rustls::Error::InvalidCertificate(UnknownIssuer | BadSignature | Other(_)) => {
            Some("its certificate is not trusted; pass --ca-cert FILE")
        }
        rustls::Error::InvalidMessage(InvalidMessage::InvalidContentType) => {
            Some("this port has no TLS; use http://")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_address_needs_a_host_and_a_real_port_or_none() {
        for url in [
            "localhost",
            "localhost:8080/",
            "http://[::1]",
            "[::1]:65535",
        ] {
            assert!(Connection::new(url, None).is_ok(), "{url}");
        }
        for url in [
            "",
            "http://",
            ":8080",
            "localhost:",
            "localhost:80800",
            "localhost:8o80",
        ] {
            let result = Connection::new(url, None);
            assert!(matches!(result, Err(BadEndpoint::Url(_))), "{url}");
        }
    }

    #[test]
    fn only_clear_text_to_another_host_can_be_overheard() {
        for (url, overheard) in [
            ("http://127.0.0.1:8080", false),
            ("http://[::1]:8080", false),
            ("http://[::ffff:127.0.0.1]", false),
            ("http://0.0.0.0:8080", false),
            ("http://LocalHost", false),
            ("https://tests.example", false),
            ("http://tests.example", true),
            ("http://192.0.2.1:8080", true),
            ("http://[2001:db8::1]", true),
            ("http://localhost.example", true),
            ("http://127.0.0.1.example", true),
            ("http://localhost@tests.example", true),
        ] {
            assert_eq!(
                is_unencrypted_remote(&url.parse().unwrap()),
                overheard,
                "{url}"
            );
        }
    }
}
