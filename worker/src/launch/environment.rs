//! The environment that builds, benches and engines inherit.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::process::Command;

use elomill_proto::{inherited_variables, is_variable_among};

/// The settings of compilers.
const FLAGS: &str = "AR ARCH CC CFLAGS COMP CPATH CPPFLAGS CXX CXXFLAGS EXTRACXXFLAGS LD LDFLAGS \
    LDLIBS LIBRARY_PATH NATIVE CARGO_BUILD_* CARGO_ENCODED_RUSTFLAGS CARGO_INCREMENTAL \
    CARGO_PROFILE_* CARGO_TARGET_* RUSTC* RUSTFLAGS RUSTUP_TOOLCHAIN CGO_* GOAMD64 GOFLAGS";

/// A command for an unconfined program, without the variables that are not meant for it.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(inherited_variables());
    command
}

/// The compiler settings that a confined build gets. Wrappers such as `sccache` are left out,
/// because they cannot reach their server or cache from the sandbox.
pub fn confined_flag_variables() -> BTreeMap<OsString, OsString> {
    let is_flag = |name: &str| is_variable_among(FLAGS, name) && !name.ends_with("_WRAPPER");
    let mut variables = inherited_variables();
    variables.retain(|name, _| name.to_str().is_some_and(is_flag));
    variables
}
