//! Finding the file that a source's build starts from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use elomill_proto::internal::is_aside;

use super::files::Files;
use crate::labels;
use crate::project::PROJECT_FILE;

pub const CARGO_MANIFEST: &str = "Cargo.toml";
/// In the order in which make looks for them.
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const OTHERS: [(Kind, &str); 3] = [
    (Kind::Cargo, CARGO_MANIFEST),
    (Kind::CMake, "CMakeLists.txt"),
    (Kind::Go, "go.mod"),
];

/// A kind of build file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Make,
    Cargo,
    CMake,
    Go,
    /// A Makefile that takes no `EXE`. It may well build no engine, so it is the last choice.
    PlainMake,
}

/// The build file in `root` or its `src`, or else in the one folder below that has any.
/// With `names_binary`, which a Makefile cannot be told, any other kind comes first.
pub fn find(files: &Files, root: &Path, names_binary: bool) -> Result<(Kind, PathBuf), String> {
    let best_in = |folder: &Path| {
        let folders = [folder.to_owned(), folder.join("src")];
        let found = folders.iter().flat_map(|it| build_files(files, it));
        found.min_by_key(|(kind, _)| match kind {
            Kind::Make if !names_binary => 0,
            Kind::Cargo | Kind::CMake | Kind::Go => 1,
            Kind::Make | Kind::PlainMake => 2,
        })
    };
    let folders = outermost_folders(files, root);
    if let Some(found) = best_in(root) {
        // A Makefile for chores at the top must not hide the engine's own.
        let below = folders.iter().filter_map(|it| best_in(it));
        let below: Vec<_> = below.filter(|(kind, _)| *kind == Kind::Make).collect();
        return Ok(match &below[..] {
            [only] if found.0 == Kind::PlainMake => only.clone(),
            _ => found,
        });
    }
    if folders.len() > 1 {
        return Err(format!(
            "several folders have a build file ({}); set `folder` under [build] in {PROJECT_FILE}",
            labels::listed(folders)
        ));
    }
    folders.first().and_then(|it| best_in(it)).ok_or_else(|| {
        format!(
            "there is no Makefile, {CARGO_MANIFEST}, CMakeLists.txt or go.mod in or under ./{}, apart \
             from folders such as `tests`, which `folder` can name. Run `elomill init`, which proposes an {PROJECT_FILE} for Zig, .NET, Java and Python, \
             or set `command` under [build] in that file, or give ready executables by `dev-cmd` \
             and `base-cmd`",
            root.display()
        )
    })
}

fn build_files(files: &Files, folder: &Path) -> Vec<(Kind, PathBuf)> {
    let mut makefiles = MAKEFILES.iter().map(|name| folder.join(name));
    let makefile = makefiles.find(|path| files.has(path)).map(|path| {
        let may_take_exe = (files.read)(&path).is_none_or(|bytes| {
            let text = String::from_utf8_lossy(&bytes);
            let hands_on = text.contains("$(MAKE)") || text.contains("include ");
            let is_given = |script: &str| {
                files
                    .text(&folder.join(script.trim_start_matches(['@', '.', '/'])))
                    .contains("EXE")
            };
            let by_script = || {
                !files.has(&folder.join(CARGO_MANIFEST)) && text.split_whitespace().any(is_given)
            };
            text.contains("EXE") || hands_on || by_script()
        });
        let kind = if may_take_exe {
            Kind::Make
        } else {
            Kind::PlainMake
        };
        (kind, path)
    });
    let others = OTHERS.map(|(kind, name)| (kind, folder.join(name)));
    let others = others.into_iter().filter(|(_, path)| files.has(path));
    makefile.into_iter().chain(others).collect()
}

/// The folders under `root` that have a build file and lie in no other such, less side projects.
fn outermost_folders(files: &Files, root: &Path) -> Vec<PathBuf> {
    let names = || MAKEFILES.into_iter().chain(OTHERS.map(|(_, name)| name));
    let is_build_file = |path: &&Path| names().any(|name| path.ends_with(name));
    let folders = files.under(root).filter(is_build_file);
    let folders = folders.filter_map(Path::parent);
    let folders: BTreeSet<_> = folders.filter(|it| *it != Path::new("")).collect();
    let is_outermost = |folder: &Path| !folder.ancestors().skip(1).any(|it| folders.contains(it));
    let wanted = (folders.iter()).filter(|folder| !is_aside(folder) && is_outermost(folder));
    wanted.map(|folder| root.join(folder)).collect()
}
