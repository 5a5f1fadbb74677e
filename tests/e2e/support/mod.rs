//! Running `elomill` as a user would, in a temporary folder.

mod gate;
mod process;
#[path = "../../../arena/tests/support/scripted.rs"]
pub mod scripted;
#[path = "../../support/skip.rs"]
mod skip;
mod team;

use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs, iter};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

pub use self::gate::Gate;
pub use self::process::{Finished, Running};
pub use self::scripted::wait_until;
pub use self::skip::skip;
pub use self::team::Team;

/// A temporary folder to run commands in. Their data directory is `data` inside it.
pub struct Workspace {
    folder: TempDir,
}

impl Workspace {
    pub fn new() -> Self {
        let folder = TempDir::with_prefix("elomill test ").unwrap();
        Self { folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// `elomill` with the words of `line`, split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_elomill"));
        command
            .args(shlex::split(line).unwrap())
            .current_dir(self.folder.path());
        command.env("ELOMILL_DATA", self.path("data"));
        // Scripted engines keep logs outside their folder, and not every machine has Landlock.
        command.env("ELOMILL_NO_SANDBOX", "true");
        command.env("PATH", search_path());
        command
            .env_remove("ELOMILL_CONCURRENCY")
            .env_remove("ELOMILL_SERVER")
            .env_remove("ELOMILL_TOKEN");
        command
    }

    pub fn start(&self, line: &str) -> Running {
        Running::start(self.command(line))
    }

    /// Like [`Self::start`], but a shell runs `prelude` first, and `line` may have redirections.
    pub fn start_in_shell(&self, prelude: &str, line: &str) -> Running {
        let (elomill, mut shell) = (self.command(""), Command::new("sh"));
        shell.args(["-c", &format!("{prelude}\nexec \"$0\" {line}")]);
        shell.arg(elomill.get_program()).current_dir(&self.folder);
        for (name, value) in elomill.get_envs() {
            shell.env(name, value.unwrap_or_default());
        }
        Running::start(shell)
    }

    pub fn run(&self, line: &str) -> Finished {
        self.start(line).finish()
    }

    /// Runs a command that must succeed, with `--json` added.
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).with_code(0).json()
    }
}

/// The values of the tag `name` in PGN text, in order.
pub fn tags<'a>(pgn: &'a str, name: &str) -> Vec<&'a str> {
    let start = format!("[{name} \"");
    let value = |line: &'a str| line.strip_prefix(&start)?.strip_suffix("\"]");
    pgn.lines().filter_map(value).collect()
}

/// A path as one word of a command line.
pub fn word(path: impl AsRef<Path>) -> String {
    shlex::try_quote(path.as_ref().to_str().unwrap())
        .unwrap()
        .into_owned()
}

/// The flags for quick, repeatable games between two copies of this repository's engine.
pub fn self_play() -> String {
    format!(
        "--dev-cmd {0} --base-cmd {0} --hash 1 --seed 1",
        word(engine_with_short_bench())
    )
}

/// A script in front of [`engine`], whose full bench would take longer than most tests' games.
fn engine_with_short_bench() -> &'static Path {
    static SCRIPT: OnceLock<PathBuf> = OnceLock::new();
    SCRIPT.get_or_init(|| {
        let text = format!("#!/bin/sh\nexec {} ${{1:+bench 6}}\n", word(engine()));
        let folder = engine().with_file_name("short-bench");
        fs::create_dir_all(&folder).unwrap();
        let path = folder.join("elomill-engine");
        let mut script = NamedTempFile::new_in(folder).unwrap();
        script.write_all(text.as_bytes()).unwrap();
        let executable = fs::Permissions::from_mode(0o755);
        script.as_file().set_permissions(executable).unwrap();
        script.persist(&path).unwrap();
        path
    })
}

/// This repository's engine, built by its Makefile once for each version of its source.
pub fn engine() -> &'static Path {
    static ENGINE: OnceLock<PathBuf> = OnceLock::new();
    ENGINE.get_or_init(|| {
        let source = repository().join("engine");
        let mut hasher = DefaultHasher::new();
        for input in [
            "src",
            "default.nnue",
            "default.policy",
            "default.difficulty",
        ] {
            hash_tree(&source.join(input), &mut hasher);
        }
        let folder =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("engine-{:x}", hasher.finish()));
        fs::create_dir_all(&folder).unwrap();
        let lock = fs::File::create(folder.join("lock")).unwrap();
        lock.lock().unwrap();

        let binary = folder.join("elomill-engine");
        if !binary.exists() {
            let mut make = Command::new("make");
            make.current_dir(source)
                .arg(format!("EXE={}", folder.join("unfinished").display()));
            Running::start(make).finish().with_code(0);
            fs::rename(folder.join("unfinished"), &binary).unwrap();
        }
        binary
    })
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) {
    match fs::read_dir(path) {
        Ok(entries) => entries.for_each(|entry| hash_tree(&entry.unwrap().path(), hasher)),
        Err(_) => fs::read(path).unwrap().hash(hasher),
    }
}

/// `PATH`, with Java and Python hidden unless the tests that need more than Rust are run. Each new
/// worker would start them to ask for their versions, which takes longer than most tests' games.
fn search_path() -> &'static OsStr {
    static PATH: OnceLock<OsString> = OnceLock::new();
    PATH.get_or_init(|| {
        let path = env::var_os("PATH").unwrap();
        if env::args().any(|it| it.ends_with("-ignored")) {
            return path;
        }
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("no-runtimes");
        fs::create_dir_all(&folder).unwrap();
        for name in ["java", "javac", "python3", "pypy3"] {
            // It is there already after an earlier run.
            _ = symlink("/usr/bin/false", folder.join(name));
        }
        env::join_paths(iter::once(folder).chain(env::split_paths(&path))).unwrap()
    })
}

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}
