//! Fetching Cargo's and Go's dependencies for a build that will have no network.
//!
//! A project's `.cargo/config.toml` and `rust-toolchain.toml` can both name programs to run, but
//! they apply only within its folder. So Cargo runs outside it and is pointed at the manifest.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use elomill_proto::Failure;

use super::environment::BuildEnv;
use crate::os::policy::{Network, Purpose};
use crate::{os, sandbox::download_ports};

const TIME_LIMIT: Duration = Duration::from_mins(10);
const MAX_MANIFESTS: usize = 8;
/// In the order in which rustup prefers them.
const TOOLCHAIN_FILES: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];
const MAX_TOOLCHAIN_FILE_BYTES: u64 = 64 * 1024;

/// Fills the build's own home directory, and returns what a tool said if it could not. The build
/// may do without, as when its dependencies are vendored or its Makefile never calls that tool.
pub fn fetch(env: &BuildEnv) -> Result<Option<String>, Failure> {
    let job = |tool, folder: &Path| {
        let access = env.access(Purpose::Fetch, Network::Ports(download_ports()));
        env.job_with(tool, folder, access, TIME_LIMIT)
    };
    let mut jobs = Vec::new();
    for manifest in manifests(env, "cargo", "Cargo.toml") {
        let mut job = job("cargo", &env.home)?;
        job.command
            .args(["fetch", "--manifest-path"])
            .arg(&manifest);
        let channel = channel(env, &manifest);
        job.command
            .envs(channel.map(|name| ("RUSTUP_TOOLCHAIN", name)));
        jobs.push(("cargo fetch", job));
    }
    for manifest in manifests(env, "go", "go.mod") {
        let mut job = job("go", manifest.parent().unwrap_or(&env.folder))?;
        job.command.args(["mod", "download"]);
        jobs.push(("go mod download", job));
    }
    let mut trouble = None;
    for (name, job) in jobs {
        let (exit, log) = env.builder.attempt(job, None)?;
        if !exit.is_success() {
            trouble = Some(format!("Before that, `{name}` {exit}.\n{log}"));
        }
    }
    Ok(trouble)
}

/// The manifest that `tool` would find from the build's folder, or else those just below it.
/// There are none if the worker lacks the tool.
fn manifests(env: &BuildEnv, tool: &str, name: &str) -> Vec<PathBuf> {
    if !env.builder.machine.tools.contains_key(tool) {
        return Vec::new();
    }
    let source = env.scratch.source();
    let manifest_in = |folder: &Path| {
        let manifest = folder.join(name);
        os::open_within(&source, &manifest).ok().map(|_| manifest)
    };
    if let Some(manifest) = env.folder.ancestors().find_map(manifest_in) {
        return vec![manifest];
    }
    let below = os::children(&env.folder).filter_map(|child| manifest_in(&child));
    below.take(MAX_MANIFESTS).collect()
}

/// The toolchain that the project asks for, whose Cargo must be the one that fetches.
fn channel(env: &BuildEnv, manifest: &Path) -> Option<String> {
    let source = env.scratch.source();
    let folders = manifest.ancestors().skip(1);
    let mut paths = folders.flat_map(|folder| TOOLCHAIN_FILES.map(|name| folder.join(name)));
    let file = paths.find_map(|path| os::open_within(&source, &path).ok())?;
    let mut text = String::new();
    let mut start = file.take(MAX_TOOLCHAIN_FILE_BYTES);
    start.read_to_string(&mut text).ok()?;
    channel_in(&text).map(str::to_owned)
}

/// Only a plain name will do, since rustup would run the toolchain at a path.
fn channel_in(text: &str) -> Option<&str> {
    let setting = text.lines().find_map(|line| {
        let (key, value) = line.split_once('=')?;
        (key.trim() == "channel").then(|| value.split(['"', '\'']).nth(1))?
    });
    let name = setting.unwrap_or(text.trim());
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    (starts_well && name.chars().all(is_plain)).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_toolchain_is_taken_by_its_name_but_never_by_a_path() {
        for (text, expected) in [
            ("nightly-2025-01-01\n", Some("nightly-2025-01-01")),
            ("[toolchain]\r\nchannel = \"1.95\" # new\r\n", Some("1.95")),
            ("[toolchain]\npath = \"/tmp/mine\"\n", None),
            ("[toolchain]\nchannel = '/proc/self/cwd/mine'\n", None),
            ("..", None),
        ] {
            assert_eq!(channel_in(text), expected, "{text}");
        }
    }
}
