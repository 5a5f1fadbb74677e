//! The environment that builds and benches inherit.

use std::collections::BTreeMap;
use std::{env, ffi::OsString, process::Command};

/// The worker's own settings, and what an enclosing `make`, `cargo` or `git` left for its children.
/// A final `*` stands for any ending.
const WITHHELD: &[&str] = &[
    "ELOMILL_*",
    "EXE",
    "EVALFILE",
    "MAKE*",
    "MFLAGS",
    "GNUMAKEFLAGS",
    "CARGO",
    "CARGO_BIN_*",
    "CARGO_BUILD_BUILD_DIR",
    "CARGO_BUILD_TARGET_DIR",
    "CARGO_CRATE_NAME",
    "CARGO_MAKEFLAGS",
    "CARGO_MANIFEST_*",
    "CARGO_PKG_*",
    "CARGO_PRIMARY_PACKAGE",
    "CARGO_TARGET_DIR",
    "CARGO_TARGET_TMPDIR",
    "OUT_DIR",
    "RUST_RECURSION_COUNT",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
];

/// What changes the executable that a build makes.
const FLAGS: &[&str] = &[
    "AR",
    "ARCH",
    "CC",
    "CFLAGS",
    "COMP",
    "CPATH",
    "CPPFLAGS",
    "CXX",
    "CXXFLAGS",
    "EXTRACXXFLAGS",
    "LD",
    "LDFLAGS",
    "LDLIBS",
    "LIBRARY_PATH",
    "NATIVE",
    "CARGO_BUILD_*",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_INCREMENTAL",
    "CARGO_PROFILE_*",
    "CARGO_TARGET_*",
    "RUSTC*",
    "RUSTFLAGS",
    "RUSTUP_TOOLCHAIN",
    "CGO_*",
    "GOAMD64",
    "GOFLAGS",
];

/// Keeps from `command` the variables that are not meant for it.
pub fn clean(command: &mut Command) {
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(is_withheld) {
            command.env_remove(name);
        }
    }
}

/// The inherited variables that shape a build, and so belong in its cache key.
pub fn flag_variables() -> BTreeMap<String, OsString> {
    env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value)))
        .filter(|(name, _)| is_among(FLAGS, name) && !is_withheld(name))
        .collect()
}

/// Those that a confined build gets. A wrapper such as `sccache` needs its server and its cache.
pub fn confined_flag_variables() -> BTreeMap<String, OsString> {
    let mut variables = flag_variables();
    variables.retain(|name, _| !name.ends_with("_WRAPPER"));
    variables
}

fn is_withheld(name: &str) -> bool {
    // Under `cargo run`, rustup names Elomill's own toolchain, which would override an engine's.
    let under_rustup = || env::var_os("RUST_RECURSION_COUNT").is_some();
    is_among(WITHHELD, name) || (name.starts_with("RUSTUP_TOOLCHAIN") && under_rustup())
}

fn is_among(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|&pattern| {
        let prefix = pattern.strip_suffix('*');
        prefix.map_or(name == pattern, |prefix| name.starts_with(prefix))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_and_outer_builds_are_withheld_but_the_users_settings_are_not() {
        for name in ["ELOMILL_TOKEN", "MAKEFLAGS", "CARGO_TARGET_DIR", "GIT_DIR"] {
            assert!(is_withheld(name), "{name}");
        }
        for name in ["PATH", "CARGO_HOME", "CFLAGS", "RUSTUP_HOME", "EXECUTOR"] {
            assert!(!is_withheld(name), "{name}");
        }
    }
}
