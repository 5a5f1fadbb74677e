//! The folder in which a build runs.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::os;

const NAME: &str = "build";
const TEMPORARY_PREFIX: &str = "elomill-build-";

/// A folder that a build cannot tell from any other, wherever the data folder lies.
///
/// It is normally inside the cache entry's work folder. If a Makefile would trip over that path,
/// or Cargo would find a project's settings above it, it is in the system's temporary folder, and
/// a link in the work folder leads whoever cleans up to it.
pub struct Scratch(PathBuf);

impl Scratch {
    /// Makes the folder for the build whose work folder is `work`.
    pub fn new(work: &Path, is_confined: bool) -> io::Result<Self> {
        let inside = work.join(NAME);
        if is_plain(work) && !is_under_cargo_settings(work, is_confined) {
            os::create_private_folder(&inside)?;
            return Ok(Self(inside));
        }
        let mut outside = tempfile::Builder::new();
        let outside = outside.prefix(TEMPORARY_PREFIX).tempdir()?;
        os::create_private_folder(outside.path())?;
        os::symlink(outside.path(), inside)?;
        outside.keep().canonicalize().map(Self)
    }

    /// Removes the folder that was made for `work`, if it lies outside it.
    pub fn remove_from(work: &Path) {
        if let Ok(outside) = fs::read_link(work.join(NAME))
            && let Some(name) = outside.file_name()
            && name.to_string_lossy().starts_with(TEMPORARY_PREFIX)
        {
            let _ = os::remove_tree(&outside);
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Where the source goes. Cargo stops looking for an enclosing workspace at `target/package`.
    pub fn source(&self) -> PathBuf {
        self.0.join("target/package/source")
    }

    /// Makes a home directory for the build, beside its source.
    pub fn make_home(&self) -> io::Result<PathBuf> {
        let home = self.0.join("home");
        fs::create_dir(&home).map(|()| home)
    }

    /// A path to `file` that a Makefile can use unquoted.
    pub fn plain_path_to(&self, file: &Path) -> io::Result<PathBuf> {
        if is_plain(file) {
            return Ok(file.to_owned());
        }
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let name = name.replace(|c| !is_plain_char(c), "_");
        let link = self.0.join(format!("input-{name}"));
        os::symlink(file, &link)?;
        Ok(link)
    }
}

fn is_plain(path: &Path) -> bool {
    path.to_str()
        .is_some_and(|path| path.chars().all(is_plain_char))
}

fn is_plain_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "/._-+".contains(c)
}

/// The user's own settings count only for a confined build, which would stop at a file that it may
/// not read. Any other reads them wherever it runs.
fn is_under_cargo_settings(folder: &Path, is_confined: bool) -> bool {
    const FILES: [&str; 4] = [
        ".cargo/config.toml",
        ".cargo/config",
        "rust-toolchain.toml",
        "rust-toolchain",
    ];
    let home = env::home_dir().filter(|_| !is_confined);
    let mut above = folder.ancestors();
    above.any(|folder| {
        Some(folder) != home.as_deref() && FILES.iter().any(|file| folder.join(file).exists())
    })
}
