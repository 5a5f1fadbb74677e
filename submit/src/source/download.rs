//! Cloning and fetching, up to a limit on the size of the clone.

use std::ffi::OsStr;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use elomill_arena::ProcessGroup;

use super::git::Git;
use super::snapshot::MIB;
use crate::SubmitError;
use crate::settings::parse;

const CLONE: &str = "clone.git";
const MAX_CLONE_BYTES: u64 = 2048 * MIB;
/// A host does not tell a repository's size, so the clone is measured this often as it grows.
const MEASURING_INTERVAL: Duration = Duration::from_millis(20);

/// Clones `url` without a working tree into a folder of `parent`, and gives that folder.
pub fn clone(url: &str, parent: &Path) -> Result<PathBuf, SubmitError> {
    let folder = parse::absolute(&parent.join(CLONE));
    let options = ["clone", "--bare", "--quiet", "--", url].map(OsStr::new);
    let args = [&options[..], &[folder.as_os_str()]].concat();
    download(&Git::in_folder(parent), &args, &folder, MAX_CLONE_BYTES)?;
    Ok(folder)
}

/// The commit that `name` means in the clone that was made in `parent`.
pub fn find(parent: &Path, name: &str) -> Option<String> {
    let folder = parent.join(CLONE);
    let is_hash = name.chars().all(|c| c.is_ascii_hexdigit());
    let found = Git::in_folder(&folder).commit(name);
    found.or_else(|| is_hash.then(|| fetch(&folder, name).ok()?)?)
}

/// Fetches one commit or ref that the clone in `folder` lacks, and gives its commit.
pub fn fetch(folder: &Path, name: &str) -> Result<Option<String>, SubmitError> {
    let git = Git::in_folder(folder);
    let args = ["fetch", "--quiet", "--no-tags", "--", "origin", name].map(OsStr::new);
    download(&git, &args, folder, MAX_CLONE_BYTES)?;
    Ok(git.commit("FETCH_HEAD"))
}

/// Runs git, and ends it and its helpers once `folder` holds more than `limit` bytes.
fn download(git: &Git, args: &[&OsStr], folder: &Path, limit: u64) -> Result<(), SubmitError> {
    let fail = |message| SubmitError::Git {
        command: args[0].display().to_string(),
        message,
    };
    let (mut command, mut errors) = (git.command(args, &[])?, tempfile::tempfile()?);
    command.stdout(Stdio::null()).stderr(errors.try_clone()?);
    let mut running = ProcessGroup::spawn(&mut command).map_err(SubmitError::NoGit)?;
    loop {
        let status = running.child_mut().try_wait()?;
        if size_of_tree(folder) > limit {
            let limit = limit / MIB;
            return Err(fail(format!(
                "the repository is over the limit of {limit} MiB for a clone"
            )));
        }
        match status {
            None => thread::sleep(MEASURING_INTERVAL),
            Some(status) if status.success() => return Ok(()),
            Some(_) => break,
        }
    }
    let mut words = Vec::new();
    errors.rewind()?;
    errors.read_to_end(&mut words)?;
    Err(fail(String::from_utf8_lossy(&words).trim().to_owned()))
}

/// Files come and go while git works, so those that cannot be read count for nothing.
fn size_of_tree(folder: &Path) -> u64 {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let sizes = entries.map(|entry| match entry.metadata() {
        Ok(found) if found.is_dir() => size_of_tree(&entry.path()),
        found => found.map_or(0, |found| found.len()),
    });
    sizes.sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(windows, ignore = "needs git, which Wine lacks")]
    fn a_clone_that_outgrows_its_limit_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let git = Git::in_folder(folder.path());
        let noise: Vec<u8> = (0..3 * MIB / 2).map(|_| fastrand::u8(..)).collect();
        fs::write(folder.path().join("noise"), noise).unwrap();
        let commit =
            "-c user.name=Test -c user.email=test@example.invalid commit --no-gpg-sign -m Start";
        for line in ["init", "add noise", commit] {
            git.run(&line.split(' ').collect::<Vec<_>>()).unwrap();
        }
        let clone = |name, limit| {
            let args = ["clone", "--bare", "--no-local", ".", name].map(OsStr::new);
            download(&git, &args, &folder.path().join(name), limit)
        };
        clone("fits", 2 * MIB).unwrap();
        let refusal = clone("outgrows", MIB).unwrap_err().to_string();
        assert!(refusal.contains("over the limit of 1 MiB"), "{refusal}");
    }
}
