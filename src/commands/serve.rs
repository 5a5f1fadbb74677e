//! `elomill serve`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use elomill_server::{
    DEFAULT_UPLOAD_QUOTA_MB, DataDir, DataDirLock, Error, Options, Readers, Server, Site, Tls,
    WebAddress, listen,
};

use crate::endpoint::DataArgs;
use crate::os::Interrupts;
use crate::serve_marker::ServeMarker;
use crate::terminal::{self, LogArgs};

/// Long enough for a command such as `elomill list` to be done with the data directory.
const LOCK_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    /// The one port for gRPC, pages, the JSON API and metrics; 0.0.0.0:8080 lets other machines in
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = socket_address)]
    listen: SocketAddr,
    /// Drop the moves of a test this long after its end; results are never dropped [default: keep]
    #[arg(long, value_name = "DAYS")]
    keep_moves: Option<u16>,
    /// The least time that a worker may go without reporting a pair before its batch is issued again
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    lease_timeout: u32,
    /// The share of pairs that another owner's worker replays, in tests at fixed nodes or depth
    #[arg(long, value_name = "PERCENT", default_value_t = 2, value_parser = clap::value_parser!(u8).range(..=100))]
    audit_share: u8,
    /// What a developer who is not yet trusted may upload in all
    #[arg(long, value_name = "MB", default_value_t = DEFAULT_UPLOAD_QUOTA_MB)]
    upload_quota: u64,
    #[command(flatten)]
    site: SiteArgs,
    #[command(flatten)]
    logs: LogArgs,
}

#[derive(clap::Args)]
struct SiteArgs {
    /// Show tests, workers and metrics only to developers and admins
    #[arg(long)]
    private: bool,
    /// Speak TLS with this PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM private key of that certificate
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// The address that people use, such as that of a proxy in front of this one
    #[arg(long, value_name = "URL")]
    public_url: Option<WebAddress>,
    /// Take clients' addresses from X-Forwarded-For; only if nothing but a proxy can reach the port
    #[arg(long)]
    trust_forwarded_for: bool,
    /// The folder with a release's executables, which the pages offer to volunteers; {version} stands for this one's
    #[arg(long, value_name = "URL", value_parser = download_url)]
    download_url: Option<String>,
}

impl SiteArgs {
    fn load(self) -> Result<Site, Error> {
        let mut site = Site::default();
        if self.private {
            site.readers = Readers::Developers;
        }
        if let Some((chain, key)) = self.tls_cert.zip(self.tls_key) {
            site.tls = Some(Tls::load(&chain, &key)?);
        }
        site.public_url = self.public_url;
        site.trust_forwarded_for = self.trust_forwarded_for;
        site.download_url = self.download_url;
        Ok(site)
    }
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    args.logs.start();
    let mut interrupts = Interrupts::catch()?;
    if let Err(error) = elomill_server::raise_open_file_limit() {
        tracing::warn!(%error, "cannot raise the limit on open files, which bounds the number of workers");
    }
    let mut options = Options::default();
    options.policy.lease_timeout = Duration::from_secs(args.lease_timeout.into());
    options.policy.audit_share = f64::from(args.audit_share) / 100.0;
    options.keep_moves = args
        .keep_moves
        .map(|days| Duration::from_hours(24 * u64::from(days)));
    options.site = args.site.load()?;
    options.upload_quota_mb = Some(args.upload_quota);

    let dir = args.data.open()?;
    let lock = occupy(&dir).await?;
    ServeMarker::of(&dir).set(options.site.public_url.as_ref())?;
    let listener =
        listen(args.listen).with_context(|| format!("cannot listen on {}", args.listen))?;
    let server = Server::start(lock, listener, options, elomill_dashboard::router).await?;
    print_addresses(&server, &dir).await?;

    interrupts.next().await;
    tracing::info!("shutting down");
    server.shut_down().await;
    Ok(())
}

/// On stdout, so that the first admin's link stays out of the logs.
async fn print_addresses(server: &Server, dir: &DataDir) -> anyhow::Result<()> {
    let link = server.invite_first_admin().await?;
    let (root, scheme) = (dir.root().display(), server.coordinator().site().scheme());
    terminal::print(format!(
        "Elomill serves {root} at {scheme}://{}",
        server.address()
    ))?;
    if let Some(url) = &server.coordinator().site().public_url {
        terminal::print(format!("Its public address is {url}"))?;
    }
    if let Some(link) = link {
        terminal::print(format!(
            "No admin can log in yet. To become one, open this one-use link within a day:\n  {link}"
        ))?;
    }
    Ok(())
}

async fn occupy(dir: &DataDir) -> Result<DataDirLock, Error> {
    let deadline = Instant::now() + LOCK_TIMEOUT;
    loop {
        match dir.occupy() {
            Err(Error::Occupied(_)) if Instant::now() < deadline => {
                tokio::time::sleep(LOCK_TIMEOUT / 30).await;
            }
            other => return other,
        }
    }
}

fn socket_address(text: &str) -> Result<SocketAddr, String> {
    let found = text
        .to_socket_addrs()
        .ok()
        .and_then(|mut addresses| addresses.next());
    found.ok_or_else(|| "write it as HOST:PORT, such as 127.0.0.1:8080".to_owned())
}

/// People paste it into a shell, so it may have no character that one would act on.
fn download_url(text: &str) -> Result<String, &'static str> {
    let url = text.trim().replace("{version}", env!("CARGO_PKG_VERSION"));
    let url = url.trim_end_matches('/');
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._~:/%+".contains(c);
    let is_sound =
        (url.starts_with("https://") || url.starts_with("http://")) && url.chars().all(is_plain);
    let why = "write it as https://HOST/FOLDER, with no query, space or other special character";
    is_sound.then(|| url.to_owned()).ok_or(why)
}
