//! Scripted engines as real executables, for the tests of any crate.
//!
//! Include this file with `#[path = "…/support/scripted.rs"] mod scripted;`.

#![allow(dead_code, reason = "each test crate uses a part")]

#[path = "scripted_engine.rs"]
mod engine;

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

pub use engine::Quirk;
use tempfile::TempDir;

/// How long [`Quirk::Slow`] thinks.
pub const SLOW_SEARCH: Duration = engine::SLOW_SEARCH;

/// A wait that only a broken program exhausts, however busy the machine is.
pub const GENEROUS: Duration = Duration::from_mins(1);

/// What a scripted engine does.
#[derive(Clone, Debug)]
pub struct Script {
    moves: String,
    infos: Vec<String>,
    quirk: Quirk,
    quirky_search: usize,
    keeps_shell: bool,
}

impl Script {
    /// Answers with these moves, separated by single spaces and indexed by the length of the move
    /// list that the engine is sent. After the last it answers `0000`.
    pub fn playing(moves: &str) -> Self {
        Self {
            moves: moves.replace(' ', ","),
            infos: Vec::new(),
            quirk: Quirk::None,
            quirky_search: 0,
            keeps_shell: false,
        }
    }

    /// Prints these texts before its first, second, … move of a game. The last one repeats.
    pub fn saying(mut self, infos: &[&str]) -> Self {
        self.infos = infos.iter().map(ToString::to_string).collect();
        self
    }

    /// Always shows `quirk`.
    pub fn with(mut self, quirk: Quirk) -> Self {
        self.quirk = quirk;
        self
    }

    /// Shows its quirk in just one search, counted from 1 across games and restarts.
    pub fn only_in_search(mut self, search: usize) -> Self {
        self.quirky_search = search;
        self
    }

    /// Runs as the child of a shell, and so as the runner's grandchild.
    pub fn behind_a_shell(mut self) -> Self {
        self.keeps_shell = true;
        self
    }

    /// Writes an executable that follows this script.
    pub fn install(&self) -> ScriptedEngine {
        // An awkward name shows up any path that is not quoted.
        let dir = TempDir::with_prefix("it's an engine ").unwrap();
        let fixed = [
            compiled(include_str!("scripted_engine.rs"))
                .display()
                .to_string(),
            dir.path().display().to_string(),
            format!("{:?}", self.quirk),
            self.quirky_search.to_string(),
            self.moves.clone(),
        ];
        let quote = |word: &String| format!("'{}'", word.replace('\'', r"'\''"));
        let words: Vec<_> = fixed.iter().chain(&self.infos).map(quote).collect();
        let exec = if self.keeps_shell { "" } else { "exec " };
        let wrapper = format!("#!/bin/sh\n{exec}{}\nexit\n", words.join(" "));
        let engine = ScriptedEngine { dir };
        fs::write(engine.program(), wrapper).unwrap();
        fs::set_permissions(engine.program(), fs::Permissions::from_mode(0o755)).unwrap();
        engine
    }
}

/// An installed script, removed on drop.
#[derive(Debug)]
pub struct ScriptedEngine {
    dir: TempDir,
}

impl ScriptedEngine {
    /// The executable, which takes no arguments.
    pub fn program(&self) -> PathBuf {
        self.dir.path().join("engine")
    }

    /// The lines that its processes have received so far and that begin with `prefix`.
    pub fn received(&self, prefix: &str) -> Vec<String> {
        let log = fs::read_to_string(self.dir.path().join(engine::LOG_FILE)).unwrap_or_default();
        let lines = log.lines().filter(|line| line.starts_with(prefix));
        lines.map(str::to_owned).collect()
    }

    /// How many of its processes were greeted.
    pub fn starts(&self) -> usize {
        let lines = self.received("uci");
        lines.iter().filter(|line| *line == "uci").count()
    }

    /// Waits for all its processes to end, and panics if one stays.
    pub fn assert_gone(&self) {
        let alive = File::open(self.dir.path().join(engine::ALIVE_FILE)).unwrap();
        wait_until("the engine is gone", || alive.try_lock().is_ok());
        alive.unlock().unwrap();
    }
}

/// Waits for `condition` to hold, and panics if it never does.
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + GENEROUS;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Compiles a Rust program once for each version of its source, whichever test process comes first.
pub fn compiled(source: &str) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    source.hash(&mut hasher);
    let name = format!("program-{:x}", hasher.finish());
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&dir).unwrap();
    let lock = File::create(dir.join("lock")).unwrap();
    lock.lock().unwrap();
    let binary = dir.join("engine");
    if !binary.exists() {
        fs::write(dir.join("engine.rs"), source).unwrap();
        let status = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
            .args(["--edition", "2024", "-o"])
            .args([dir.join("unfinished"), dir.join("engine.rs")])
            .status()
            .unwrap();
        assert!(status.success(), "the program does not compile");
        fs::rename(dir.join("unfinished"), &binary).unwrap();
    }
    binary
}
