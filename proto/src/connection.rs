//! A client's connection to a coordinator.

use std::{error::Error, time::Duration};

use tonic::metadata::AsciiMetadataValue;
use tonic::service::{Interceptor, interceptor::InterceptedService};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};

use crate::v1::{blobs_client::BlobsClient, tests_client::TestsClient, work_client::WorkClient};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Pings find a connection that was cut without a word.
const PING_INTERVAL: Duration = Duration::from_secs(30);
const PING_TIMEOUT: Duration = Duration::from_secs(20);

/// What the generated clients send their requests through.
pub type Transport = InterceptedService<Channel, Bearer>;

/// One HTTP/2 connection, made on first use and made again after it breaks. Clones share it.
#[derive(Clone, Debug)]
pub struct Connection {
    transport: Transport,
    url: String,
}

/// An address or token that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum BadEndpoint {
    /// The address is not a plain HTTP URL.
    #[error("`{0}` is not a coordinator's address; write it as http://HOST:PORT")]
    Url(String),
    /// The token cannot be sent in a header.
    #[error("the token has characters that no token has; copy it again")]
    Token,
}

/// Adds the token to each request.
#[derive(Clone, Debug)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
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
        let bad_url = || BadEndpoint::Url(url.to_owned());
        let address = url.trim().trim_end_matches('/');
        let url = match address.split_once("://") {
            None => format!("http://{address}"),
            Some(("http", _)) => address.to_owned(),
            Some(_) => return Err(bad_url()),
        };
        let channel = Endpoint::from_shared(url.clone())
            .map_err(|_| bad_url())?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT)
            .connect_lazy();
        let header = token.map(bearer_header).transpose()?;
        let transport = InterceptedService::new(channel, Bearer(header));
        Ok(Self { transport, url })
    }

    /// The coordinator's address, which is also that of its dashboard.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The service for people.
    pub fn tests(&self) -> TestsClient<Transport> {
        TestsClient::new(self.transport.clone())
    }

    /// The service for workers.
    pub fn work(&self) -> WorkClient<Transport> {
        WorkClient::new(self.transport.clone())
    }

    /// The service for files.
    pub fn blobs(&self) -> BlobsClient<Transport> {
        BlobsClient::new(self.transport.clone())
    }
}

fn bearer_header(token: &str) -> Result<AsciiMetadataValue, BadEndpoint> {
    let header = format!("Bearer {}", token.trim()).parse();
    let mut header: AsciiMetadataValue = header.map_err(|_| BadEndpoint::Token)?;
    header.set_sensitive(true);
    Ok(header)
}

/// Whether the same call may succeed later: the coordinator is busy, away or was cut off.
pub fn is_transient(status: &Status) -> bool {
    // Only a status that was made from a broken transport has a source.
    status.source().is_some()
        || matches!(
            status.code(),
            Code::Unavailable
                | Code::Aborted
                | Code::Cancelled
                | Code::DeadlineExceeded
                | Code::Unknown
        )
}
