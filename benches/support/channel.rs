//! gRPC calls straight over HTTP/2. With tonic's client, the simulated workers would take as much
//! of the machine as the coordinator does.

use anyhow::{Context, Result};
use h2::RecvStream;
use h2::client::SendRequest;
use prost::Message;
use prost::bytes::{Buf, Bytes};
use tokio::{net::TcpStream, task::JoinHandle};
use tonic::Status;
use tonic::codegen::http::{HeaderValue, Request};

/// A flag for compression, and the length in four bytes.
const PREFIX_BYTES: usize = 5;

/// One connection to the service for workers.
pub struct Channel {
    sender: SendRequest<Bytes>,
    connection: JoinHandle<Result<(), h2::Error>>,
    service: String,
    authorization: HeaderValue,
}

impl Channel {
    pub async fn open(address: String, token: String) -> Result<Self> {
        let socket = TcpStream::connect(&address).await?;
        socket.set_nodelay(true)?;
        let (sender, connection) = h2::client::handshake(socket).await?;
        Ok(Self {
            sender,
            connection: tokio::spawn(connection),
            service: format!("http://{address}/elomill.v1.Work/"),
            authorization: format!("Bearer {token}").try_into()?,
        })
    }

    pub async fn close(self) {
        self.connection.abort();
        _ = self.connection.await;
    }

    /// Sends an encoded message, and returns the first of the answer with the rest of its stream.
    /// The error is a [`Status`] if the coordinator has refused.
    pub async fn call<M: Message + Default>(
        &mut self,
        method: &str,
        message: &[u8],
    ) -> Result<(M, RecvStream)> {
        let request = Request::post([&self.service, method].concat())
            .header("content-type", "application/grpc")
            .header("te", "trailers")
            .header("authorization", &self.authorization)
            .body(())?;
        let (answer, mut body) = self.sender.send_request(request, false)?;
        let length = u32::try_from(message.len())?.to_be_bytes();
        body.send_data([&[0][..], &length, message].concat().into(), true)?;

        let (head, mut stream) = answer.await?.into_parts();
        if let Some(status) = Status::from_header_map(&head.headers) {
            return Err(status.into());
        }
        let mut bytes = Vec::new();
        loop {
            let chunk = stream.data().await.context("an empty answer")??;
            stream.flow_control().release_capacity(chunk.len())?;
            bytes.extend_from_slice(&chunk);
            if let Some((prefix, rest)) = bytes.split_at_checked(PREFIX_BYTES)
                && let Some(message) = rest.get(..(&prefix[1..]).get_u32() as usize)
            {
                return Ok((M::decode(message)?, stream));
            }
        }
    }
}
