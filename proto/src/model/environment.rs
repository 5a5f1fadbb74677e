//! The variables that a worker's unconfined builds inherit.

use std::collections::BTreeMap;
use std::{env, ffi::OsString};

/// Withheld from builds: the worker's own settings, which include its token, and what an enclosing
/// `make`, `cargo` or `git` has set, which would redirect the engine's build.
const OUTER_TOOLS: &str = "ELOMILL_* EXE EVALFILE MAKE* MFLAGS GNUMAKEFLAGS CARGO CARGO_BIN_* \
    CARGO_BUILD_BUILD_DIR CARGO_BUILD_TARGET_DIR CARGO_CRATE_NAME CARGO_MAKEFLAGS CARGO_MANIFEST_* \
    CARGO_PKG_* CARGO_PRIMARY_PACKAGE CARGO_TARGET_DIR CARGO_TARGET_TMPDIR OUT_DIR \
    RUST_RECURSION_COUNT GIT_COMMON_DIR GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE";

/// Withheld because they differ between shells, terminals, logins and batch jobs. A build's cache
/// key covers all its variables, so each difference would cause a rebuild.
const SESSION: &str = "_ PWD OLDPWD SHLVL PS1 COLUMNS LINES LS_COLORS \
    TERM TERM_* COLORTERM COLORFGBG GPG_TTY WINDOW WINDOWID STY TMUX TMUX_* ZELLIJ ZELLIJ_* \
    ALACRITTY_* GHOSTTY_* GNOME_TERMINAL_* ITERM_* KITTY_* KONSOLE_* VSCODE_* VTE_VERSION \
    WEZTERM_* WT_SESSION WSL_INTEROP ATUIN_* STARSHIP_* \
    DISPLAY WAYLAND_DISPLAY XAUTHORITY SESSION_MANAGER DBUS_SESSION_BUS_ADDRESS SECURITYSESSIONID \
    XDG_ACTIVATION_TOKEN XDG_SESSION_* XDG_VTNR SSH_CLIENT SSH_CONNECTION SSH_TTY \
    HOSTNAME INVOCATION_ID JOURNAL_STREAM MANAGERPID SYSTEMD_EXEC_PID SLURM_* SLURMD_* \
    =* CLIENTNAME EFC_* PROMPT SESSIONNAME WT_PROFILE_ID";

/// This process's variables, less those that builds are not given. They may hold secrets, so
/// nothing but a hash of them may be stored or sent.
#[doc(hidden)]
pub fn inherited_variables() -> BTreeMap<OsString, OsString> {
    let variables = env::vars_os();
    variables
        .filter(|(name, _)| !name.to_str().is_some_and(is_withheld))
        .collect()
}

/// Whether `name` is one of the words of `patterns`, in which a final `*` stands for any ending.
#[doc(hidden)]
pub fn is_variable_among(patterns: &str, name: &str) -> bool {
    patterns.split_whitespace().any(|pattern| {
        let prefix = pattern.strip_suffix('*');
        prefix.map_or(name == pattern, |prefix| name.starts_with(prefix))
    })
}

fn is_withheld(name: &str) -> bool {
    // Windows ignores the case of a variable's name.
    let folded = name.to_uppercase();
    let name = if cfg!(windows) { &folded } else { name };
    // Under `cargo run`, rustup names Elomill's own toolchain, which would override an engine's.
    let under_rustup = || env::var_os("RUST_RECURSION_COUNT").is_some();
    is_variable_among(OUTER_TOOLS, name)
        || is_variable_among(SESSION, name)
        || (name.starts_with("RUSTUP_TOOLCHAIN") && under_rustup())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_and_outer_builds_are_withheld_but_the_users_settings_are_not() {
        for name in ["ELOMILL_TOKEN", "MAKEFLAGS", "CARGO_TARGET_DIR", "GIT_DIR"] {
            assert!(is_withheld(name), "{name}");
        }
        for name in ["PATH", "CARGO_HOME", "CFLAGS", "TERMS", "EXECUTOR"] {
            assert!(!is_withheld(name), "{name}");
        }
    }
}
