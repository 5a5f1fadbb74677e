//! Makefiles like Stockfish's, whose default target only prints help.

use std::path::{Path, PathBuf};

use super::files::Files;

const NETWORK_HASH_DIGITS: usize = 12;

/// The command for such a Makefile. It is for `sh`, which the Makefile needs on Windows too.
pub fn command(makefile: &str, compiler: Option<&String>) -> Option<String> {
    let mut lines = makefile.lines().map(str::trim_end);
    let is_alike = lines
        .find(|line| may_set_default(line))
        .is_some_and(|it| it.starts_with("help:"))
        && lines.any(|line| line.starts_with("build:"))
        && !makefile.contains(".DEFAULT_GOAL");
    if !is_alike {
        return None;
    }
    // Workers of older releases do not say how many cores they lend.
    let make = "$(command -v make >/dev/null || echo mingw32-)make -j${ELOMILL_CORES:-2}";
    let mut words = vec![format!("{make} build EXE=$EXE")];
    // As a variable alone, it would lose to the Makefile's own value.
    if makefile.contains("EVALFILE") {
        words.push(r#"${EVALFILE:+"EVALFILE=$EVALFILE"}"#.to_owned());
    }
    // Stockfish has detected the processor since 16.1. This was its default from 12 on.
    if makefile.contains("x86-64-modern") && !makefile.contains("ARCH = native") {
        words.push("ARCH=x86-64-modern".to_owned());
    }
    if let Some(compiler) = compiler {
        words.extend(compiler.contains("clang").then(|| "COMP=clang".to_owned()));
        words.push(format!("CXX={compiler}"));
    }
    Some(words.join(" "))
}

/// Whether the line begins a rule that could be the default, or includes a file that may have one.
fn may_set_default(line: &str) -> bool {
    let is_rule = line.split_once(':').is_some_and(|(targets, rest)| {
        !targets.contains(['=', '#', ','])
            && !targets.starts_with(['.', '\t', ' '])
            && !rest.starts_with('=')
    });
    is_rule || line.starts_with("include ")
}

/// The networks that the build in `folder` embeds, and downloads since the source lacks them.
pub fn missing_networks(files: &Files, folder: &Path) -> Vec<PathBuf> {
    let is_network = |name: &&str| {
        let hash = (name.strip_prefix("nn-")).and_then(|rest| rest.strip_suffix(".nnue"));
        hash.is_some_and(|it| {
            it.len() == NETWORK_HASH_DIGITS && it.bytes().all(|digit| digit.is_ascii_hexdigit())
        })
    };
    let header = files.text(&folder.join("evaluate.h"));
    let definitions = header.lines().filter(|line| line.contains("#define"));
    let names = definitions.filter_map(|line| line.split('"').find(is_network));
    let paths = names.map(|name| folder.join(name));
    paths.filter(|path| !files.has(path)).collect()
}
