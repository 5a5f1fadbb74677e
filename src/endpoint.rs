//! Which coordinator a command talks to.

use std::{env, path::PathBuf};

use anyhow::Context;
use elomill_proto::{BadEndpoint, Connection};
use elomill_server::DataDir;

use crate::os;
use crate::terminal;

/// What Elomill keeps in a data folder. The user may keep other files there.
const DATA_FILES: [&str; 11] = [
    "elomill.db",
    "elomill.db-wal",
    "elomill.db-shm",
    "blobs",
    "tables",
    "worker",
    "coordinator.lock",
    "schema.lock",
    "worker.lock",
    "local.token",
    "served",
];

/// The flag that names a data directory.
#[derive(Clone, clap::Args)]
pub struct DataArgs {
    /// Where tests are stored [env: ELOMILL_DATA] [default: the platform's data folder]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
}

/// The flags that name a coordinator.
#[derive(clap::Args)]
pub struct EndpointArgs {
    #[command(flatten)]
    pub data: DataArgs,
    /// A coordinator's address, in place of a data folder [env: ELOMILL_SERVER]
    #[arg(long, value_name = "URL")]
    pub server: Option<String>,
    /// The token for that coordinator [env: ELOMILL_TOKEN]
    #[arg(long)]
    pub token: Option<String>,
    #[command(flatten)]
    pub trust: TrustArgs,
}

/// The flag that says which certificates to believe.
#[derive(clap::Args)]
pub struct TrustArgs {
    /// For https://, a PEM file to trust in place of the system's roots [env: ELOMILL_CA_CERT]
    #[arg(long, value_name = "FILE")]
    pub ca_cert: Option<PathBuf>,
}

#[derive(Clone)]
pub enum Endpoint {
    /// Whichever process has the data directory, and this one if none has.
    Local(DataDir),
    Remote(Connection),
}

/// What a command does with a data folder. One that writes says so if it falls back on the default.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Read,
    /// Changes or copies what is there.
    Change,
    /// Makes something new, so it may be the first to use the folder.
    Add,
}

impl TrustArgs {
    fn file(&self) -> Option<PathBuf> {
        let from_environment = || variable("ELOMILL_CA_CERT").map(PathBuf::from);
        self.ca_cert.clone().or_else(from_environment)
    }

    /// Prepares a connection, and warns if it would give the token away.
    pub fn connect(&self, url: &str, token: Option<&str>) -> Result<Connection, BadEndpoint> {
        let connection = Connection::trusting(url, token, self.file().as_deref())?;
        if connection.exposes_token() {
            terminal::warn(format!(
                "the token goes to {} in clear text, where anyone on the way can read it; use \
                 https:// unless you trust the network",
                connection.url()
            ));
        }
        Ok(connection)
    }
}

impl DataArgs {
    fn named(&self) -> Option<PathBuf> {
        let from_environment = || variable("ELOMILL_DATA").map(PathBuf::from);
        self.data.clone().or_else(from_environment)
    }

    pub fn path(&self) -> anyhow::Result<PathBuf> {
        let default = || Some(dirs::data_local_dir()?.join("elomill"));
        self.named()
            .or_else(default)
            .context("there is no home folder to store data in; pass --data DIR")
    }

    /// Creates the folder if need be.
    pub fn open(&self) -> anyhow::Result<DataDir> {
        let path = self.path()?;
        anyhow::ensure!(
            !path.is_file(),
            "{} is a file; --data takes a folder",
            path.display()
        );
        Ok(DataDir::open(&path)?)
    }

    pub fn open_to(&self, intent: Intent) -> anyhow::Result<DataDir> {
        match self.named() {
            Some(path) if intent != Intent::Add && matches!(path.try_exists(), Ok(false)) => {
                anyhow::bail!(
                    "there is no data folder {}; check --data or ELOMILL_DATA",
                    path.display()
                );
            }
            None if intent != Intent::Read => terminal::note(format!(
                "Using the default data folder, {}; --data DIR names another.",
                self.path()?.display()
            )),
            _ => {}
        }
        self.open()
    }
}

impl EndpointArgs {
    /// The files and folders that these flags put to use, which no output may overwrite.
    pub fn files(&self) -> Vec<PathBuf> {
        let folder = self.data.path().into_iter();
        let stored = folder.flat_map(|folder| DATA_FILES.map(|name| folder.join(name)));
        stored.chain(self.trust.file()).collect()
    }

    /// For submitting work, which creates the data folder if need be.
    pub fn resolve(self) -> anyhow::Result<Endpoint> {
        self.resolve_with(DataArgs::open)
    }

    pub fn resolve_to(self, intent: Intent) -> anyhow::Result<Endpoint> {
        self.resolve_with(|data| data.open_to(intent))
    }

    /// A flag wins over the environment, so `--data` means this machine even if a server is set there.
    fn resolve_with(
        self,
        open: impl FnOnce(&DataArgs) -> anyhow::Result<DataDir>,
    ) -> anyhow::Result<Endpoint> {
        let from_environment = || variable("ELOMILL_SERVER").filter(|_| self.data.data.is_none());
        Ok(match self.server.or_else(from_environment) {
            Some(url) => {
                let token = self.token.or_else(|| variable("ELOMILL_TOKEN"));
                Endpoint::Remote(self.trust.connect(&url, token.as_deref())?)
            }
            None => Endpoint::Local(open(&self.data)?),
        })
    }
}

/// Where workers that use this data folder keep their cache and outbox.
pub fn worker_folder(dir: &DataDir) -> PathBuf {
    dir.root().join("worker")
}

/// The command that shows this data folder's dashboard.
pub fn serve_command(dir: &DataDir) -> String {
    let unnamed = DataArgs { data: None }.path();
    if unnamed.is_ok_and(|path| dunce::canonicalize(&path).is_ok_and(|path| path == dir.root())) {
        return "elomill serve".to_owned();
    }
    let root = dir.root().to_string_lossy();
    format!("elomill serve --data {}", os::quote(&root))
}

/// An environment variable. An empty one counts as not set.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
