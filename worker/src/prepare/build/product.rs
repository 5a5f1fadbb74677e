//! Which file a build's engine is: one of a known name, the one that it made, or a launcher.

use std::collections::BTreeSet;
use std::env::consts::EXE_EXTENSION;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use elomill_proto::Failure;
use elomill_proto::internal::is_aside;

use super::environment::BuildEnv;
use crate::prepare::tree::Tree;
use crate::{failure, launch::LogTail, os};

/// Where build systems keep the programs that they make for their own use.
const PRIVATE_FOLDERS: [&str; 3] = ["CMakeFiles", ".zig-cache", "zig-cache"];

/// The file `name`, if the build has left it.
pub fn named(env: &BuildEnv, name: &Path, log: &LogTail) -> Result<PathBuf, String> {
    // On Windows, a linker adds `.exe` to the name that it is given.
    let path = env.folder.join(name);
    let paths = [path.with_added_extension(EXE_EXTENSION), path];
    let found = paths.into_iter().find(|path| path.is_file());
    found.ok_or_else(|| {
        let name = name.display();
        format!("the build ran but left no file `{name}`.\n{log}")
    })
}

/// The programs in a source, to tell later which of them its build has made.
pub struct Programs(BTreeSet<PathBuf>);

impl Programs {
    pub fn of(env: &BuildEnv) -> Self {
        let source = env.scratch.source();
        let tree = Tree::read(&source);
        let paths = tree.iter().flat_map(Tree::paths);
        let programs = paths.filter(|path| !path.is_symlink() && is_program(path));
        let inner = programs.filter_map(|it| Some(it.strip_prefix(&source).ok()?.to_owned()));
        Self(inner.collect())
    }

    /// The one program that has been made since, leaving aside tests and the like.
    pub fn only_new(&self, env: &BuildEnv) -> Result<Option<PathBuf>, String> {
        let is_private = |path: &Path| {
            path.iter()
                .any(|it| PRIVATE_FOLDERS.iter().any(|p| it == *p))
        };
        let now = Self::of(env).0;
        let mut made: Vec<_> = now
            .difference(&self.0)
            .filter(|it| !is_private(it))
            .collect();
        if made.iter().any(|path| !is_aside(path)) {
            made.retain(|path| !is_aside(path));
        }
        let is_guess = made.len() > 1;
        let is_for_uci = |path: &&PathBuf| stem(path).split(['-', '_']).any(|word| word == "uci");
        if made.iter().any(is_for_uci) {
            made.retain(is_for_uci);
        }
        // Of `toy` and `toy-gui`, the engine is the one that the others are named after.
        let is_named_after = |a: &Path, b: &Path| {
            stem(a)
                .strip_prefix(&stem(b))
                .is_some_and(|rest| rest.starts_with(['-', '_']))
        };
        let all = made.clone();
        made.retain(|path| !all.iter().any(|other| is_named_after(path, other)));
        let source = env.scratch.source();
        let paths: Vec<_> = made.iter().map(|path| source.join(path)).collect();
        if paths.len() < 2 {
            env.notes
                .borrow_mut()
                .extend(made.first().filter(|_| is_guess).map(|it| {
                    format!(
                        "is taken to be {}, of the executables that its build made",
                        it.display()
                    )
                }));
            return Ok(paths.into_iter().next());
        }
        let names = paths.iter().zip(made).map(|(path, inner)| {
            let name = path.strip_prefix(&env.folder).unwrap_or(inner);
            name.display().to_string()
        });
        let names = names.collect::<Vec<_>>().join(", ");
        Err(format!("the build made several executables: {names}"))
    }
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn is_program(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut extensions = name.split('.').skip(1);
    let is_named_so = if cfg!(windows) {
        extensions.last() == Some(EXE_EXTENSION)
    } else {
        !extensions.any(|it| matches!(it, "so" | "dylib" | "dll"))
    };
    is_named_so && os::is_executable(path)
}

/// Writes a script that runs `line`, and returns its name. It must be written before the build,
/// which could otherwise lead the worker's writing elsewhere by a link.
pub fn write_start_script(env: &BuildEnv, line: &str) -> Result<PathBuf, Failure> {
    let (name, script) = if cfg!(windows) {
        (format!("{}.cmd", env.exe), format!("@{line} %*\r\n"))
    } else {
        let script = format!("#!/bin/sh\nexec {line} \"$@\"\n");
        (env.exe.to_owned(), script)
    };
    File::create_new(env.folder.join(&name))
        .and_then(|mut file| file.write_all(script.as_bytes()))
        .map_err(|error| failure::machine("write the script that starts the engine", error))?;
    Ok(name.into())
}
