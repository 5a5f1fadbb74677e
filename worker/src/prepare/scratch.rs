//! The folder in which a build runs.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use super::tree::Tree;
use crate::os;

const NAME: &str = "build";
/// Names a folder to remove. It lies beside the entry's folder of files, since a test names those.
const OUTSIDE_FILE: &str = "outside";
const TEMPORARY_PREFIX: &str = "elomill-build-";

/// A folder in which a build works the same, wherever the data folder lies.
///
/// It is normally where it will stay, in the cache, so that paths which are compiled into the
/// engine remain valid. If a Makefile would trip over that path, or Cargo would find a project's
/// settings above it, it is in the system's temporary folder, and a file in the cache leads whoever
/// cleans up to it.
pub struct ScratchFolder {
    path: PathBuf,
    /// The cache entry's folder of files.
    work: PathBuf,
}

impl ScratchFolder {
    /// Makes the folder for the build whose work folder is `work`.
    pub fn new(work: &Path, is_confined: bool) -> io::Result<Self> {
        let mut path = work.join(NAME);
        os::make_private_folder(&path)?;
        let is_plainer_outside = !is_plain(work) && is_plain(&env::temp_dir());
        if is_plainer_outside || is_under_cargo_settings(work, is_confined) {
            let mut outside = tempfile::Builder::new();
            let outside = outside.prefix(TEMPORARY_PREFIX).tempdir()?;
            os::make_private_folder(outside.path())?;
            fs::write(
                work.with_file_name(OUTSIDE_FILE),
                outside.path().as_os_str().as_encoded_bytes(),
            )?;
            path = dunce::canonicalize(outside.keep())?;
        }
        let work = work.to_owned();
        Ok(Self { path, work })
    }

    /// Brings `files`, which are all that is in it, into the cache, and returns where they are.
    pub fn move_into_cache(&self, files: &Tree) -> io::Result<PathBuf> {
        let inside = self.work.join(NAME);
        if self.path != inside {
            files.reproduce(&inside, |from, to| fs::copy(from, to).map(drop))?;
            Self::remove_from(&self.work);
        }
        Ok(inside)
    }

    /// Removes the folder that was made for `work`, if it lies outside it.
    pub fn remove_from(work: &Path) {
        if let Ok(outside) =
            fs::read_to_string(work.with_file_name(OUTSIDE_FILE)).map(PathBuf::from)
            && let Some(name) = outside.file_name()
            && name.to_string_lossy().starts_with(TEMPORARY_PREFIX)
        {
            let _ = os::remove_tree(&outside);
            let _ = fs::remove_file(work.with_file_name(OUTSIDE_FILE));
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the source goes: under `target/package`, so that Cargo looks for no workspace above it.
    pub fn source(&self) -> PathBuf {
        self.path.join("target/package/source")
    }

    /// Makes a home directory for the build, beside its source.
    pub fn make_home(&self) -> io::Result<PathBuf> {
        let home = self.path.join("home");
        fs::create_dir(&home).map(|()| home)
    }

    /// A path to `file` that a Makefile can use unquoted, as far as this folder's own path allows.
    pub fn plain_path_to(&self, file: &Path) -> io::Result<PathBuf> {
        if is_plain(file) {
            return Ok(file.to_owned());
        }
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let name = name.replace(|c| !is_plain_char(c), "_");
        let link = self.path.join(format!("input-{name}"));
        os::link(file, &link)?;
        Ok(link)
    }
}

/// Whether a Makefile can use it unquoted. A drive's letter does no harm.
pub fn is_plain(path: &Path) -> bool {
    path.components().all(|part| match part {
        Component::Normal(name) => name
            .to_str()
            .is_some_and(|it| it.chars().all(is_plain_char)),
        _ => true,
    })
}

fn is_plain_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-+".contains(c)
}

/// Settings in the home directory count only for a confined build, which may not read them and
/// would fail. An unconfined build reads them wherever it runs, so moving it would not help.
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
