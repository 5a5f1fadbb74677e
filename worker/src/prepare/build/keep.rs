//! Keeping a built engine together with its source and what its build has made.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Site, unpack::MAX_BYTES};
use crate::machine::MEGABYTE;
use crate::os;
use crate::prepare::tree::{Tree, remove_if_there};

/// Beside the link to the executable, the link to the folder that the build ran in.
const FOLDER_LINK: &str = "folder";
/// Cargo leaves this file in the folder of each profile, beside its intermediate files.
const CARGO_MARK: &str = ".cargo-lock";
const CARGO_INTERMEDIATES: [&str; 4] = [".fingerprint", "build", "deps", "incremental"];

/// Makes `target` lead to `product`, and leaves in its folder the files that the engine may open.
pub fn keep(site: &Site, product: &Path, target: &Path) -> io::Result<()> {
    let executable = site.open(product)?;
    let scratch = site.scratch.path();
    remove_if_there(&site.home)?;
    remove_cargo_intermediates(scratch)?;
    // An engine would write to a log that its build has left, and so change its files.
    for path in Tree::read(scratch)?.paths() {
        if path.extension().is_some_and(|it| it == "log") && path.is_file() {
            remove_if_there(&path)?;
        }
    }
    let tree = Tree::read(scratch)?;
    if tree.bytes() > MAX_BYTES {
        let why = format!("its files take over {} MB", MAX_BYTES / MEGABYTE);
        return Err(io::Error::other(why));
    }

    // The build may have put links anywhere, so only canonical paths within its source are used.
    let within = |path: &Path| {
        let path = path.canonicalize().ok()?;
        let inner = path.strip_prefix(scratch).ok()?.to_owned();
        path.starts_with(site.scratch.source()).then_some(inner)
    };
    let (folder, product) = (within(&site.folder), within(product));
    let folder = folder.ok_or_else(|| io::Error::other("the folder that it ran in is gone"))?;
    let root = site.scratch.move_into_cache(&tree)?;
    let folder = root.join(folder);
    os::symlink(&folder, target.with_file_name(FOLDER_LINK))?;
    match product {
        Some(product) => os::symlink(root.join(product), target)?,
        None => drop(io::copy(
            &mut executable.take(MAX_BYTES),
            &mut File::create(target)?,
        )?),
    }
    let program = target.canonicalize()?;
    os::make_executable(&program)?;

    // An engine looks for a file in its working folder or beside its executable, whichever of the
    // two its author runs it from.
    let beside = program.parent().unwrap_or(&folder);
    link_missing(&folder, beside)?;
    link_missing(beside, &folder)
}

/// The executable that was kept at `target`, and the folder that it is to work in.
pub fn locate(target: &Path) -> io::Result<(PathBuf, PathBuf)> {
    let folder = target.with_file_name(FOLDER_LINK);
    Ok((target.canonicalize()?, folder.canonicalize()?))
}

/// They may take gigabytes. A Makefile can have run Cargo anywhere.
pub fn remove_cargo_intermediates(root: &Path) -> io::Result<()> {
    let tree = Tree::read(root)?;
    let marks = tree.paths().filter(|path| path.ends_with(CARGO_MARK));
    let mut folders = marks.flat_map(|mark| CARGO_INTERMEDIATES.map(|it| mark.with_file_name(it)));
    folders.try_for_each(|folder| remove_if_there(&folder))
}

/// Gives `to` a link to each thing in `from` whose name it does not have.
fn link_missing(from: &Path, to: &Path) -> io::Result<()> {
    os::children(from).try_for_each(|path| {
        match os::symlink(&path, to.join(path.file_name().unwrap_or_default())) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            linked => linked,
        }
    })
}
