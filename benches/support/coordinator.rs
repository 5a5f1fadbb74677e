//! `elomill serve` as a process of its own, on loopback.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, ensure};
use elomill_arena::signals::kill_child;
use elomill_proto::{Connection, v1};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use crate::{Process, Repertoire, channel::Channel};

/// An `elomill` to measure.
#[derive(Clone)]
pub struct Program {
    pub executable: PathBuf,
    /// Where its data goes. The system's temporary folder may be in memory, where syncing costs nothing.
    pub scratch: &'static str,
}

/// The `elomill` that Cargo has built for the benchmark.
#[macro_export]
macro_rules! built {
    () => {
        $crate::Program {
            executable: env!("CARGO_BIN_EXE_elomill").into(),
            scratch: env!("CARGO_TARGET_TMPDIR"),
        }
    };
}

/// It is killed, and its data is removed, when this is dropped.
pub struct Coordinator {
    child: Child,
    /// As `127.0.0.1:PORT`.
    pub address: String,
    token: String,
    executable: PathBuf,
    folder: TempDir,
}

impl Coordinator {
    pub fn start(
        Program {
            executable,
            scratch,
        }: Program,
    ) -> anyhow::Result<Self> {
        let (executable, folder) = (std::path::absolute(executable)?, TempDir::new_in(scratch)?);
        let token = output(elomill(
            &executable,
            folder.path(),
            "token create --role admin",
        ))?;
        let (child, address) = serve(&executable, folder.path())?;
        Ok(Self {
            child,
            address,
            token: token.trim().to_owned(),
            executable,
            folder,
        })
    }

    /// Ends the process with SIGKILL, and starts another on the same data.
    pub fn crash_and_restart(&mut self) -> anyhow::Result<()> {
        kill_child(&mut self.child)?;
        (self.child, self.address) = serve(&self.executable, self.folder.path())?;
        Ok(())
    }

    /// Stops it in good order, and returns the size of its database.
    pub fn shut_down(mut self) -> anyhow::Result<u64> {
        self.process().terminate()?;
        ensure!(self.child.wait()?.success(), "the coordinator failed");
        let mut bytes = 0;
        for file in fs::read_dir(self.data())? {
            bytes += file?.metadata()?.len();
        }
        Ok(bytes)
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub fn process(&self) -> Process {
        Process::of(&self.child)
    }

    /// A new connection.
    pub fn connect(&self) -> anyhow::Result<Connection> {
        Ok(Connection::new(&self.address, Some(&self.token))?)
    }

    /// A new connection for a simulated worker.
    pub fn channel(&self) -> impl Future<Output = anyhow::Result<Channel>> + use<> {
        Channel::open(self.address.clone(), self.token.clone())
    }

    /// A command that is run on its data folder.
    pub fn command(&self, line: &str) -> Command {
        elomill(&self.executable, self.folder.path(), line)
    }

    /// Submits test 1 as a user would, with `goal` among its flags, and returns its spec.
    pub async fn submit_first(&self, games: &Repertoire, goal: &str) -> anyhow::Result<v1::Spec> {
        // Nobody runs these engines.
        let engines = "--dev-cmd /bin/sh --base-cmd /bin/sh";
        let line = format!("test --detach {engines} --seed {} {goal}", Repertoire::SEED);
        let mut command = self.command(&line);
        command.args(["--server", &self.address, "--token", &self.token]);
        command.arg("--book").arg(&games.book);
        output(command)?;

        let request = v1::TestRequest { test_id: 1 };
        let test = self.connect()?.tests().get(request).await?.into_inner();
        test.spec.context("the test has no spec")
    }
}

impl Drop for Coordinator {
    fn drop(&mut self) {
        _ = kill_child(&mut self.child);
    }
}

/// Asks for a page in HTTP/1.0, whose answer is not chunked and ends with the connection.
pub async fn page_request(address: &str, path: &str) -> anyhow::Result<TcpStream> {
    let mut socket = TcpStream::connect(address).await?;
    let request = format!("GET {path} HTTP/1.0\r\nHost: {address}\r\n\r\n");
    socket.write_all(request.as_bytes()).await?;
    Ok(socket)
}

fn serve(executable: &Path, folder: &Path) -> anyhow::Result<(Child, String)> {
    let log = folder.join("log");
    let mut child = elomill(executable, folder, "serve --listen 127.0.0.1:0")
        .stdout(Stdio::piped())
        .stderr(File::create(&log)?)
        .spawn()?;
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().context("no stdout")?).read_line(&mut line)?;
    let (_, address) = line.trim().rsplit_once("http://").with_context(|| {
        let log = fs::read_to_string(&log).unwrap_or_default();
        format!("the coordinator did not start: {log}")
    })?;
    Ok((child, address.to_owned()))
}

fn elomill(executable: &Path, folder: &Path, line: &str) -> Command {
    let mut command = Command::new(executable);
    command.args(line.split_whitespace()).current_dir(folder);
    command.env_clear().env("ELOMILL_DATA", "data");
    command
}

fn output(mut command: Command) -> anyhow::Result<String> {
    let output = command.output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "elomill failed: {stderr}");
    Ok(String::from_utf8(output.stdout)?)
}
