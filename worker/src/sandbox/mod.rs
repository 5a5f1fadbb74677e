//! Confining other people's code: what it may reach, and the commands that start it so.

mod launcher;
mod monitor;
mod network;
mod readable;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io, sync::Arc};

use elomill_proto::{SandboxLevel, internal::Machine};
use tokio_util::sync::CancellationToken;

pub use launcher::run_as_launcher;
pub use monitor::LimitGuard;
pub use network::download_ports;

use crate::machine::{MEGABYTE, ToolFinder};
use crate::os::policy::{Limits, Network, Policy, Purpose, SIGNAL_SCOPE_ABI};
use crate::os::{self, PrivateFolder};
use crate::{SandboxSettings, WorkerError, launch};
use monitor::UsageMonitor;
use readable::{Readable, UserPaths};

/// The first version of Landlock that lets a file be moved to another folder, as `rustc` does.
const RENAME_ABI: u8 = 2;

const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";
const BASE_TASKS: u64 = 512;
const TASKS_PER_CORE: u64 = 64;
const BUILD_FILE_BYTES: u64 = 4096 * MEGABYTE;
const ENGINE_FILE_BYTES: u64 = 1024 * MEGABYTE;

/// A way to confine programs that is known to work on this machine.
#[derive(Debug)]
pub struct Sandbox {
    abi: u8,
    readable: Readable,
    rustup_home: Option<PathBuf>,
    memory_bytes: u64,
    tasks: u64,
    monitor: UsageMonitor,
}

/// What one program gets besides the toolchain.
pub struct Access<'a> {
    pub purpose: Purpose,
    /// Where it may write, as a canonical path.
    pub folder: &'a Path,
    /// Its `HOME` and `TMPDIR`, within `folder`.
    pub home: &'a Path,
    /// What else it may read.
    pub files: Vec<PathBuf>,
    pub network: Network,
    /// The variables that its test asks for.
    pub env: Vec<(String, String)>,
}

impl Sandbox {
    /// Sets the sandbox up and tries it in `folders`, which is this worker's alone. Updates `machine`
    /// with the sandbox's level, and removes the tools that cannot work in it.
    pub fn open(
        settings: &SandboxSettings,
        machine: &mut Machine,
        data: &Path,
        folders: &Path,
    ) -> Result<Arc<Self>, WorkerError> {
        let abi = os::landlock_abi().map_err(WorkerError::NoSandbox)?;
        let abi = settings.max_abi.map_or(abi, |most| abi.min(most.get()));
        for path in &settings.readable {
            let unreadable = |error| WorkerError::NotReadable(path.clone(), error);
            dunce::canonicalize(path).map_err(unreadable)?;
        }
        let user = UserPaths::of_this_process();
        let readable = Readable::find(&user, &settings.readable);
        if let Some(open) = readable.covering(data) {
            return Err(WorkerError::DataExposed(open.to_owned()));
        }
        let trial_folder = PrivateFolder::create(folders).map_err(WorkerError::data(folders))?;
        let sandbox = Arc::new(Self {
            abi,
            readable,
            rustup_home: user.rustup_home,
            memory_bytes: machine.memory_mb.saturating_mul(MEGABYTE),
            tasks: max_tasks(machine),
            monitor: UsageMonitor::start().map_err(WorkerError::Thread)?,
        });
        let failed = |error| WorkerError::NoSandbox(format!("a trial failed: {error}"));
        sandbox.self_test(trial_folder.path()).map_err(failed)?;
        machine.sandbox = match abi {
            SIGNAL_SCOPE_ABI.. => SandboxLevel::Full,
            _ => SandboxLevel::Basic,
        };
        if sandbox.readable.skips_a_shim {
            let finder = ToolFinder::new(data, CancellationToken::new());
            let finder = finder.searching(&sandbox.readable.search_path);
            machine.tools = finder.detect(&[]).versions();
        }
        if abi < RENAME_ABI {
            let is_rust = |tool: &str| matches!(tool, "cargo" | "rustc");
            machine.tools.retain(|tool, _| !is_rust(tool));
        }
        Ok(sandbox)
    }

    /// A command that runs `program` confined, and the guard to admit it to once it has started.
    pub fn command(&self, program: &OsStr, access: Access) -> io::Result<(Command, LimitGuard)> {
        let is_online = access.network != Network::None;
        let mut readable = access.files;
        readable.extend(self.readable.paths.iter().cloned());
        if is_online {
            readable.extend(network::files());
        }
        let policy = Policy {
            purpose: access.purpose,
            abi: self.abi,
            folder: access.folder.to_owned(),
            readable,
            network: access.network,
            env: access.env,
            limits: Limits {
                memory_bytes: self.memory_bytes,
                tasks: self.tasks,
                file_bytes: match access.purpose {
                    Purpose::Fetch | Purpose::Build | Purpose::DotnetBuild => BUILD_FILE_BYTES,
                    Purpose::Engine => ENGINE_FILE_BYTES,
                },
            },
        };
        let mut command = launcher::command(&policy, program)?;
        command
            .env_clear()
            .envs(self.variables(access.purpose, is_online));
        command.env("HOME", access.home).env("TMPDIR", access.home);
        Ok((command, self.monitor.guard(policy.limits)))
    }

    /// All the variables that a program gets, except `HOME` and `TMPDIR`.
    pub fn variables(&self, purpose: Purpose, is_online: bool) -> BTreeMap<OsString, OsString> {
        // This cannot fail: the folders came from `PATH`, so none has a separator in it.
        let search_path = env::join_paths(&self.readable.search_path).unwrap_or_default();
        let mut own = vec![("PATH", search_path)];
        let libraries = env::var_os(LIBRARY_PATH).and_then(|path| absolute_entries(&path));
        own.extend(libraries.map(|path| (LIBRARY_PATH, path)));
        // .NET would map its code through a file of 2 TB, which the limit on a file's size forbids.
        own.push(("DOTNET_EnableWriteXorExecute", "0".into()));
        let mut variables = BTreeMap::new();
        if purpose != Purpose::Engine {
            variables = launch::confined_flag_variables();
            own.extend((self.rustup_home.iter()).map(|path| ("RUSTUP_HOME", path.into())));
            own.push(("RUSTUP_AUTO_INSTALL", "0".into()));
            own.push(("GOTOOLCHAIN", "local".into()));
            own.push(("DOTNET_CLI_TELEMETRY_OPTOUT", "1".into()));
            own.push(("DOTNET_NOLOGO", "1".into()));
            // Git would fail on /etc/gitconfig, which the sandbox does not let it read.
            own.push(("GIT_CONFIG_NOSYSTEM", "1".into()));
        }
        if is_online {
            own.extend(network::variables());
        } else {
            own.push(("CARGO_NET_OFFLINE", "true".into()));
            own.push(("GOPROXY", "off".into()));
        }
        variables.extend(own.into_iter().map(|(name, value)| (name.into(), value)));
        variables
    }

    /// Runs a small build, to fail at start-up if the kernel or a container blocks the sandbox.
    fn self_test(&self, folder: &Path) -> io::Result<()> {
        let access = Access {
            purpose: Purpose::Build,
            folder,
            home: folder,
            files: Vec::new(),
            network: Network::None,
            env: Vec::new(),
        };
        let (mut command, _) = self.command("/bin/sh".as_ref(), access)?;
        command.args(["-c", ": > \"$HOME/trial\""]);
        let output = command.stdin(Stdio::null()).output()?;
        if output.status.success() {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let detail = format!("{} ({})", said.trim(), output.status);
        Err(io::Error::other(detail))
    }
}

fn max_tasks(machine: &Machine) -> u64 {
    BASE_TASKS + TASKS_PER_CORE * u64::from(machine.cores.get())
}

/// Sets the limits that Windows can hold a build or an engine to. They do not make a sandbox.
#[cfg(windows)]
pub fn limit_jobs(machine: &Machine) {
    let (megabytes, processes) = (machine.memory_mb, max_tasks(machine));
    let most = processes.try_into().unwrap_or(u32::MAX);
    elomill_arena::limit_process_groups(megabytes.saturating_mul(MEGABYTE), most);
    tracing::info!(
        "each build and engine is held to {megabytes} MB and {processes} processes; \
         your files and the network are open to it"
    );
}

/// Drops empty and relative entries. The loader resolves them in the working directory, the test's
/// source, so a library from there would run in the launcher before it has confined itself.
fn absolute_entries(library_path: &OsStr) -> Option<OsString> {
    let entries = library_path.to_str()?.split([':', ';']);
    let absolute: Vec<_> = entries.filter(|entry| entry.starts_with('/')).collect();
    (!absolute.is_empty()).then(|| absolute.join(":").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_launcher_looks_for_no_library_in_the_folder_that_it_starts_in() {
        let kept = |path: &str| absolute_entries(path.as_ref());
        assert_eq!(kept("/opt/cuda/lib64:").unwrap(), "/opt/cuda/lib64");
        assert_eq!(kept(":/a::.:lib:/b;other").unwrap(), "/a:/b");
        assert_eq!(kept(":."), None);
    }
}
