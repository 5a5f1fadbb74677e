//! One port for gRPC, pages and metrics, and the tasks that keep a coordinator going.

mod connections;
mod handlers;

use std::net::{Ipv4Addr, SocketAddr};

use axum::{Router, routing::get};
use tokio::net::{TcpListener, TcpSocket};
use tokio::task::JoinSet;

use self::connections::HttpServer;
use crate::{Coordinator, DataDirLock, Error, Options, Site, forge, grpc};

/// Large, because a whole fleet connects at once after a restart.
const BACKLOG: u32 = 4096;

/// A running coordinator.
pub struct Server {
    coordinator: Coordinator,
    /// Stopped before the journal, which can then store their last changes.
    tasks: JoinSet<()>,
    journal: JoinSet<()>,
    _lock: DataDirLock,
}

/// Opens the port for [`Server::start`].
pub fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    // On Windows this option would let a second program bind a port that is in use.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

impl Server {
    /// Opens the data directory and serves it, with the routes of `pages` beside the gRPC services.
    pub async fn start(
        lock: DataDirLock,
        listener: TcpListener,
        options: Options,
        pages: impl FnOnce(Coordinator) -> Router,
    ) -> Result<Self, Error> {
        let address = listener.local_addr().map_err(Error::system)?;
        let site = options.site.clone();
        // A command that only borrows the data folder has no address that a forge could link to.
        let is_served = !options.policy.followed_only;
        let coordinator = Coordinator::open(&lock.dir, address, options).await?;
        let router = router(&coordinator, pages(coordinator.clone()))?;

        let (mut tasks, mut journal) = (JoinSet::new(), JoinSet::new());
        let mut local_address = address;
        if site.tls.is_some() {
            // Local commands connect to 127.0.0.1, which the certificate does not cover, so they
            // get a port without TLS.
            let loopback = listen((Ipv4Addr::LOCALHOST, 0).into()).map_err(Error::system)?;
            local_address = loopback.local_addr().map_err(Error::system)?;
            serve_http(&mut tasks, router.clone(), Site::default(), loopback);
        }
        lock.announce(local_address)?;

        let background = coordinator.clone();
        write_journal(&mut journal, coordinator.clone());
        serve_http(&mut tasks, router, site, listener);
        if is_served {
            tasks.spawn(forge::watch(coordinator.clone()));
            // Not beside a command's games, which it would slow.
            let repacker = coordinator.clone();
            tasks.spawn(async move { repacker.repack_old_games().await });
        }
        tasks.spawn(async move {
            let (time, records) = (background.run_ticks(), background.expire_old_records());
            tokio::join!(
                time,
                records,
                background.watch_rights(),
                background.deliver_webhooks(),
                background.advance_series()
            );
        });
        Ok(Self {
            coordinator,
            tasks,
            journal,
            _lock: lock,
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.coordinator.address()
    }

    /// The coordinator that it serves.
    pub fn coordinator(&self) -> &Coordinator {
        &self.coordinator
    }

    /// The link that makes the first admin, if none can log in. Any earlier one stops working.
    pub async fn invite_first_admin(&self) -> Result<Option<String>, Error> {
        let link = self.coordinator.invite_first_admin().await?;
        Ok(link.map(|link| self.coordinator.base_url() + &link.path()))
    }

    /// Closes all connections, stores what is pending and gives up the data directory.
    pub async fn shut_down(mut self) {
        self.tasks.shutdown().await;
        if let Err(error) = self.coordinator.flush().await {
            tracing::warn!(%error, "the last changes were not stored; their workers will send them again");
        }
        self.journal.shutdown().await;
        self.coordinator.close().await;
    }
}

// These two spawn outside of any async or generic function, so that their tasks, which run for every
// report, are compiled and optimised in this crate.

fn write_journal(tasks: &mut JoinSet<()>, coordinator: Coordinator) {
    tasks.spawn(async move { coordinator.write_journal().await });
}

fn serve_http(tasks: &mut JoinSet<()>, router: Router, site: Site, listener: TcpListener) {
    tasks.spawn(HttpServer::new(router, site).accept(listener));
}

/// Inline, so that the generic services are compiled by the crate that starts the server.
#[inline]
fn router(coordinator: &Coordinator, pages: Router) -> Result<Router, Error> {
    let scrape = get(handlers::scrape).with_state(coordinator.clone());
    let router = pages
        .merge(grpc::router(coordinator.clone())?)
        .route("/metrics", scrape);
    // This turns the handlers into routes once, and not for each request.
    Ok(router.with_state(()))
}
