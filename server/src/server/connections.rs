//! Accepting connections, and dropping those that send no request in time.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{future, io};

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::http::Request;
use futures_util::{StreamExt, stream};
use hyper::body::Incoming;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::handlers;
use crate::{Site, Visitor};

/// Pings detect workers whose connection died without closing, whose pairs hold up a test's count.
const PING_INTERVAL: Duration = Duration::from_secs(10);
const PING_TIMEOUT: Duration = Duration::from_secs(20);
/// The time for a TLS handshake and a first request together, and for any later HTTP/1 header.
const HEADER_TIMEOUT: Duration = Duration::from_secs(30);
/// The longest silence in the middle of a request's body.
const BODY_TIMEOUT: Duration = Duration::from_mins(1);
const MAX_HEADER_BYTES: u16 = 32 << 10;
const MAX_STREAMS_PER_CONNECTION: u32 = 64;
/// The pause after a failed accept, which usually means that no file descriptor is left.
const ACCEPT_PAUSE: Duration = Duration::from_millis(200);
/// The first byte of every TLS connection.
const TLS_HANDSHAKE: u8 = 0x16;

/// What the connections to one port share.
pub(super) struct HttpServer {
    http: auto::Builder<TokioExecutor>,
    router: Router,
    site: Site,
}

impl HttpServer {
    pub fn new(router: Router, site: Site) -> Arc<Self> {
        let mut http = auto::Builder::new(TokioExecutor::new());
        http.http1()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .max_buf_size(MAX_HEADER_BYTES.into());
        http.http2()
            .timer(TokioTimer::new())
            .keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT)
            .max_header_list_size(MAX_HEADER_BYTES.into())
            .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION);
        Arc::new(Self { http, router, site })
    }

    /// Serves HTTP/1 and HTTP/2. The connections end with this future.
    pub async fn accept(self: Arc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        loop {
            match listener.accept().await {
                Ok((socket, peer)) => {
                    // Without it, small replies wait for the peer's delayed acknowledgement.
                    _ = socket.set_nodelay(true);
                    connections.spawn(Arc::clone(&self).serve_with_timeout(socket, peer.ip()));
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(ACCEPT_PAUSE).await;
                }
            }
            while connections.try_join_next().is_some() {}
        }
    }

    async fn serve_with_timeout(self: Arc<Self>, socket: TcpStream, address: IpAddr) {
        let has_asked = AtomicBool::new(false);
        let stays_silent = async {
            sleep(HEADER_TIMEOUT).await;
            if has_asked.load(Ordering::Relaxed) {
                future::pending::<()>().await;
            }
        };
        tokio::select! {
            () = stays_silent => tracing::debug!(%address, "a connection sent no request"),
            outcome = self.negotiate_tls(socket, address, &has_asked) => if let Err(error) = outcome {
                tracing::debug!(%address, %error, "a connection failed");
            },
        }
    }

    async fn negotiate_tls(
        &self,
        socket: TcpStream,
        address: IpAddr,
        has_asked: &AtomicBool,
    ) -> io::Result<()> {
        let peer = |secure| Visitor { address, secure };
        let router = self.router.clone();
        let Some(tls) = &self.site.tls else {
            return self.serve(socket, router, peer(false), has_asked).await;
        };
        let mut first = [0];
        socket.peek(&mut first).await?;
        if first == [TLS_HANDSHAKE] {
            // Boxed, so that the large TLS state does not add to the memory of every plain
            // connection.
            let secured = Box::pin(async {
                let stream = tls.acceptor().accept(socket).await?;
                self.serve(stream, router, peer(true), has_asked).await
            });
            secured.await
        } else {
            let router = Router::new().fallback(handlers::require_tls);
            self.serve(socket, router, peer(false), has_asked).await
        }
    }

    async fn serve(
        &self,
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        router: Router,
        peer: Visitor,
        has_asked: &AtomicBool,
    ) -> io::Result<()> {
        let router = TowerToHyperService::new(router);
        let service = service_fn(|mut request: Request<Incoming>| {
            has_asked.store(true, Ordering::Relaxed);
            let visitor = self.site.visitor(peer, request.headers());
            request.extensions_mut().insert(visitor);
            router.call(request.map(with_idle_timeout))
        });
        let serving = self.http.serve_connection(TokioIo::new(stream), service);
        serving.await.map_err(io::Error::other)
    }
}

/// The same body, except that it fails if its sender falls silent.
fn with_idle_timeout(body: Incoming) -> Body {
    if body.is_end_stream() {
        return Body::empty();
    }
    let chunks = Body::new(body).into_data_stream();
    let timed = stream::try_unfold(chunks, |mut chunks| async {
        let chunk = timeout(BODY_TIMEOUT, chunks.next()).await?.transpose()?;
        Ok::<_, axum::BoxError>(chunk.map(|chunk| (chunk, chunks)))
    });
    Body::from_stream(timed.fuse())
}
