//! The build tools on `PATH`, and their versions.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::{env, time::Duration};

use elomill_arena::{OutputFile, in_parallel};
use tokio_util::sync::CancellationToken;
use tracing::debug;

use crate::launch::{Exit, Job, Stream};
use crate::os;

const TOOLS: [&str; 11] = [
    "make", "cmake", "ninja", "cargo", "rustc", "cc", "c++", "go", "zig", "dotnet", "nim",
];
/// What engines that are no executables are built and run by.
pub const RUNTIMES: [&str; 4] = ["java", "javac", "python3", "pypy3"];
/// These are also found with a version after their name, as in `g++-12`.
const COMPILERS: [&str; 4] = ["gcc", "g++", "clang", "clang++"];
/// Their versions are not cached, because they run another program, which may change by itself.
const PROXIES: [&str; 9] = [
    "rustup", "cargo", "rustc", "ccache", "sccache", "distcc", "snap", "mise", "dotnet",
];
const PROBE_TIME_LIMIT: Duration = Duration::from_secs(30);

/// Asks tools for their versions, and remembers the answers of those that have not changed.
pub struct ToolFinder {
    cache: PathBuf,
    search_path: Vec<PathBuf>,
    cancel: CancellationToken,
}

/// Each tool's name, with the line in which it gives its version.
#[derive(Debug, PartialEq, Eq)]
pub struct Toolchain(BTreeMap<String, String>);

/// Version lines, by the name and identity of the file that printed them.
type VersionCache = BTreeMap<String, String>;

impl ToolFinder {
    /// A finder that caches the answers in `data`.
    pub fn new(data: &Path, cancel: CancellationToken) -> Self {
        Self {
            cache: data.join("tools.json"),
            search_path: os::search_path(),
            cancel,
        }
    }

    /// The same, with these folders in place of `PATH`.
    pub fn searching(mut self, folders: &[PathBuf]) -> Self {
        folders.clone_into(&mut self.search_path);
        self
    }

    /// The tools as they are now: the usual ones, and those in `also`, given by name or path.
    pub fn detect(&self, also: &[&str]) -> Toolchain {
        let known = self.read_cache();
        let mut cache = VersionCache::new();
        let mut toolchain = BTreeMap::new();
        let answers = in_parallel(self.locate(also), |(name, path)| {
            let identity = identity(&name, &path);
            let remembered = identity.as_ref().and_then(|identity| known.get(identity));
            let banner = remembered.cloned().or_else(|| self.probe(&name, &path))?;
            Some((name, identity, banner))
        });
        for (name, identity, banner) in answers.into_iter().flatten() {
            cache.extend(identity.map(|identity| (identity, banner.clone())));
            toolchain.insert(name, banner);
        }
        if cache != known
            && let Err(error) = self.write_cache(&cache)
        {
            debug!("cannot write {}: {error}", self.cache.display());
        }
        Toolchain(toolchain)
    }

    fn locate(&self, also: &[&str]) -> BTreeMap<String, PathBuf> {
        let versioned = (self.search_path.iter().flat_map(fs::read_dir))
            .flat_map(Iterator::flatten)
            .flat_map(|file| file.file_name().into_string())
            .map(|name| name.trim_end_matches(env::consts::EXE_SUFFIX).to_owned())
            .filter(|name| is_versioned_compiler(name));
        let wanted = TOOLS.iter().chain(&RUNTIMES).chain(&COMPILERS).chain(also);
        let names = wanted.map(|&name| name.to_owned()).chain(versioned);
        let search_path = env::join_paths(&self.search_path).ok();
        let find = |name: String| {
            let program = os::tool_program(&name).to_owned();
            let mut paths = which::which_in_global(program, search_path.clone()).ok()?;
            // `which` takes an empty search path to mean the working directory.
            let path = paths.find(|path| path.is_absolute())?;
            Some((name, path))
        };
        names.filter_map(find).collect()
    }

    fn probe(&self, name: &str, path: &Path) -> Option<String> {
        // It runs in `/`, where no project's toolchain file can select another version.
        let mut job = Job::new(path, Path::new("/"), PROBE_TIME_LIMIT);
        let has_subcommand = matches!(name, "go" | "zig");
        let argument = if has_subcommand {
            "version"
        } else {
            "--version"
        };
        job.command.arg(argument);
        let mut banner = None;
        let exit = job.run(&self.cancel, |stream, line| {
            if stream == Stream::Stdout && dotted_version(line).is_some() {
                banner.get_or_insert_with(|| line.to_owned());
            }
            ControlFlow::Continue(())
        });
        banner.filter(|_| exit.is_ok_and(Exit::is_success))
    }

    fn read_cache(&self) -> VersionCache {
        let text = fs::read(&self.cache).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    fn write_cache(&self, cache: &VersionCache) -> io::Result<()> {
        OutputFile::write(&self.cache, serde_json::to_vec(cache)?)
    }
}

impl Toolchain {
    /// Each tool's dotted version.
    pub fn versions(&self) -> BTreeMap<String, String> {
        let tools = self.0.iter();
        tools
            .filter_map(|(name, banner)| Some((name.clone(), dotted_version(banner)?.to_owned())))
            .collect()
    }
}

/// Whether a program of this name is one of the tools that a worker looks for.
pub fn is_build_tool(name: &str) -> bool {
    [&TOOLS[..], &RUNTIMES, &COMPILERS].concat().contains(&name) || is_versioned_compiler(name)
}

fn is_versioned_compiler(name: &str) -> bool {
    name.split_once('-').is_some_and(|(compiler, version)| {
        COMPILERS.contains(&compiler) && version.split('.').all(|part| part.parse::<u8>().is_ok())
    })
}

/// What identifies the tool's version without running it, if anything does.
fn identity(name: &str, path: &Path) -> Option<String> {
    let path = dunce::canonicalize(path).ok()?;
    let mut file = File::open(&path).ok()?;
    let mut magic = [0; 2];
    file.read_exact(&mut magic).ok()?;
    let is_proxy = &magic == b"#!" || PROXIES.iter().any(|proxy| path.ends_with(proxy));
    let identity = os::file_identity(&path).ok()?;
    (os::TOOLS_ARE_PLAIN_FILES && !is_proxy).then(|| format!("{name} {identity}"))
}

/// The first number with a dot in it, leaving aside a packager's note in brackets.
fn dotted_version(banner: &str) -> Option<&str> {
    // The first release of each Java has no dot, as in `openjdk 21 2023-09-19`.
    if let Some(("java" | "javac" | "openjdk", rest)) = banner.split_once(' ') {
        return rest.split([' ', '-']).next();
    }
    let unbracketed = banner.split(')').filter_map(|part| part.split('(').next());
    unbracketed
        .flat_map(|part| part.split(|c: char| !c.is_ascii_digit() && c != '.'))
        .map(|number| number.trim_matches('.'))
        .find(|number| number.contains('.'))
}

// They run shell scripts.
#[cfg(all(test, unix))]
mod tests;
