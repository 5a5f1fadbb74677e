//! One port for gRPC, pages and metrics, and the tasks that keep a coordinator going.

use std::net::SocketAddr;
use std::time::Duration;

use axum::http::header::CONTENT_TYPE;
use axum::{Router, routing::get};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket};
use tokio::task::JoinSet;

use crate::{Coordinator, Error, Options, Tenancy, grpc, metrics};

/// A whole fleet connects at once after a restart.
const BACKLOG: u32 = 4096;
/// Pings find workers that were cut off without a word.
const PING_INTERVAL: Duration = Duration::from_mins(1);
const PING_TIMEOUT: Duration = Duration::from_secs(30);
const HEADER_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_STREAMS_PER_CONNECTION: u32 = 64;
/// The pause after a failed accept, which usually means that no file descriptor is left.
const ACCEPT_PAUSE: Duration = Duration::from_millis(200);

/// A running coordinator.
pub struct Server {
    coordinator: Coordinator,
    address: SocketAddr,
    /// Stopped first, so that the journal has a last word.
    front: JoinSet<()>,
    journal: JoinSet<()>,
    _tenancy: Tenancy,
}

/// Opens the port for [`Server::start`].
pub fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

impl Server {
    /// Opens the data directory and serves it, with the routes of `pages` beside the gRPC services.
    pub async fn start(
        tenancy: Tenancy,
        listener: TcpListener,
        options: Options,
        pages: impl FnOnce(Coordinator) -> Router,
    ) -> Result<Self, Error> {
        let address = listener
            .local_addr()
            .map_err(Error::at(tenancy.dir.root()))?;
        let coordinator = Coordinator::open(&tenancy.dir, address, options).await?;
        tenancy.announce(address)?;

        let scraped = coordinator.clone();
        let scrape = async move || {
            (
                [(CONTENT_TYPE, metrics::CONTENT_TYPE)],
                scraped.metrics_text(),
            )
        };
        let router = pages(coordinator.clone())
            .merge(grpc::router(coordinator.clone())?)
            .route("/metrics", get(scrape));

        let (mut front, mut journal) = (JoinSet::new(), JoinSet::new());
        let (writer, keeper) = (coordinator.clone(), coordinator.clone());
        journal.spawn(async move { writer.write_journal().await });
        front.spawn(accept(listener, router));
        front.spawn(
            async move { _ = tokio::join!(keeper.keep_time(), keeper.expire_old_records()) },
        );
        Ok(Self {
            coordinator,
            address,
            front,
            journal,
            _tenancy: tenancy,
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Closes all connections, stores what is pending and gives up the data directory.
    pub async fn shut_down(mut self) {
        self.front.shutdown().await;
        if let Err(error) = self.coordinator.flush().await {
            tracing::warn!(%error, "the last changes were not stored; their workers will send them again");
        }
        self.journal.shutdown().await;
        self.coordinator.close().await;
    }
}

/// Serves HTTP/1 and HTTP/2. The connections end with this future.
async fn accept(listener: TcpListener, router: Router) {
    let mut http = auto::Builder::new(TokioExecutor::new());
    http.http1()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT);
    http.http2()
        .timer(TokioTimer::new())
        .keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(PING_TIMEOUT)
        .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION);
    let service = TowerToHyperService::new(router.with_state(()));

    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((socket, _)) => {
                // Without it, small replies wait for the peer's delayed acknowledgement.
                _ = socket.set_nodelay(true);
                connections.spawn(
                    http.serve_connection(TokioIo::new(socket), service.clone())
                        .into_owned(),
                );
            }
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
        while connections.try_join_next().is_some() {}
    }
}
