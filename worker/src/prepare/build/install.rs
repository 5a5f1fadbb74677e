//! Putting a built engine into the cache, with its source and what its build has made.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{cargo, environment::BuildEnv, unpack::MAX_BYTES};
use crate::machine::MEGABYTE;
use crate::os;
use crate::prepare::tree::{Tree, remove_if_there};

/// Leaves in the folder of `target` the files that the engine may open, and writes into `target`
/// where among them `product` and its working folder are.
pub fn install(env: &BuildEnv, product: &Path, target: &Path) -> io::Result<()> {
    let executable = env.open(product)?;
    let scratch = env.scratch.path();
    remove_if_there(&env.home)?;
    cargo::remove_intermediates(scratch)?;
    // Logs are removed because the engine may append to one, which would count as a changed file.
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
        let path = dunce::canonicalize(path).ok()?;
        let inner = path.strip_prefix(scratch).ok()?.to_owned();
        path.starts_with(env.scratch.source()).then_some(inner)
    };
    let (folder, product) = (within(&env.folder), within(product));
    let folder = folder.ok_or_else(|| io::Error::other("the folder that it ran in is gone"))?;
    let work = target.parent().unwrap_or(target);
    let copy = work.join(format!("{}{EXE_SUFFIX}", env.exe));
    if product.is_none() {
        io::copy(
            &mut (&executable).take(MAX_BYTES),
            &mut File::create(&copy)?,
        )?;
    }
    // Windows does not remove a folder with an open file in it.
    drop(executable);
    let root = env.scratch.move_into_cache(&tree)?;
    let program = product.map_or(copy, |product| root.join(product));
    let folder = root.join(folder);
    let places = [&program, &folder].map(|it| it.strip_prefix(work).unwrap_or(it));
    fs::write(target, serde_json::to_vec(&places)?)?;
    os::make_executable(&program)?;

    // Engines look for their files either in the working folder or beside the executable, so each
    // of the two gets links to what the other has.
    let beside = program.parent().unwrap_or(&folder);
    link_missing(&folder, beside)?;
    link_missing(beside, &folder)
}

/// The executable that was installed at `target`, and the folder that it is to work in.
pub fn locate(target: &Path) -> io::Result<(PathBuf, PathBuf)> {
    let places: [PathBuf; 2] = serde_json::from_slice(&fs::read(target)?)?;
    Ok(places.map(|it| target.with_file_name(it)).into())
}

/// Gives `to` a link to each thing in `from` whose name it does not have.
fn link_missing(from: &Path, to: &Path) -> io::Result<()> {
    os::children(from).try_for_each(|path| {
        match os::link(&path, to.join(path.file_name().unwrap_or_default())) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            linked => linked,
        }
    })
}
