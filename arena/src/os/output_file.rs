//! Files that are written for the user, which are replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use tempfile::TempPath;

use super::system::files::{self, check_writable, is_descriptor, is_same_file};

/// New content for a path, which keeps its old content until [`Self::finish`].
///
/// Symbolic links are followed, and a replaced file keeps its mode. A pipe, a device or an open
/// descriptor such as `/dev/stdout` cannot be replaced, so it is written to directly.
#[derive(Debug)]
pub struct OutputFile {
    file: File,
    /// The path to replace, and the name of `file` until then, if it has one.
    replaces: Option<(PathBuf, Option<TempPath>)>,
}

impl OutputFile {
    /// Writes all of a file at once.
    pub fn write(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
        let output = Self::create(path)?;
        output.file().write_all(content.as_ref())?;
        output.finish()
    }

    /// Finds out whether `path` could be written, and changes nothing.
    pub fn check(path: &Path) -> io::Result<()> {
        match fs::metadata(path) {
            // Opening and closing a named pipe would send its reader an end of file.
            Ok(found) if !found.is_file() && !found.is_dir() => check_writable(path),
            _ => Self::create(path).map(drop),
        }
    }

    /// Starts the new content. For a named pipe, this waits for a reader.
    pub fn create(path: &Path) -> io::Result<Self> {
        if let Some(file) = files::open_stream(path)? {
            let replaces = None;
            return Ok(Self { file, replaces });
        }
        let old = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        let target = follow_links(path)?;
        if let Some(old) = &old {
            if !old.is_file() || is_descriptor(&target) {
                let (file, replaces) = (File::options().append(true).open(target)?, None);
                return Ok(Self { file, replaces });
            }
            // A rename ignores the old file's permissions, so a read-only file must be refused
            // here.
            check_writable(&target)?;
        }
        let folder = folder_of(&target);
        let (file, name) = if let Some(file) = unnamed::create(folder) {
            (file, None)
        } else {
            // A temporary file's own mode would keep others from reading the result.
            let named = temporary().make_in(folder, |name| File::create_new(name))?;
            let (file, name) = named.into_parts();
            (file, Some(name))
        };
        if let Some(old) = old {
            files::copy_ownership(&old, &file);
        }
        let replaces = Some((target, name));
        Ok(Self { file, replaces })
    }

    /// Where the new content goes.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Puts the new content in the place of the old.
    pub fn finish(self) -> io::Result<()> {
        let Some((target, name)) = self.replaces else {
            return Ok(());
        };
        self.file.sync_all()?;
        let link = |name: &Path| unnamed::link(&self.file, name);
        let name = match name {
            Some(name) => name,
            None => (temporary().make_in(folder_of(&target), link)?).into_temp_path(),
        };
        Ok(name.persist(target)?)
    }

    /// Refuses a `path` that leads to one of `used`, or into one that is a folder.
    pub fn check_apart<'a>(
        path: &Path,
        used: impl IntoIterator<Item = &'a PathBuf>,
    ) -> io::Result<()> {
        let Some(used) = used.into_iter().find(|used| would_change(path, used)) else {
            return Ok(());
        };
        let (path, used) = (path.display(), used.display());
        Err(io::Error::other(format!(
            "writing {path} would overwrite {used}, which is in use; name another file"
        )))
    }
}

/// Whether writing `output` would change `other`, which is a file or a folder and need not exist.
/// Hard and symbolic links are followed. A pipe or a device has no content to overwrite.
fn would_change(output: &Path, other: &Path) -> bool {
    if fs::metadata(output).is_ok_and(|found| !found.is_file()) {
        return false;
    }
    if is_same_file(output, other) {
        return true;
    }
    let other = dunce::canonicalize(other).or_else(|_| follow_links(other));
    matches!((follow_links(output), other), (Ok(output), Ok(other)) if output.starts_with(&other))
}

/// Like `canonicalize`, but the file need not exist, and a descriptor's link is not followed.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    /// As on Linux.
    const MAX_LINKS: usize = 40;
    let mut path = path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let names_folder = path.to_string_lossy().ends_with(path::is_separator);
        let name = path.file_name().filter(|_| !names_folder);
        let folder = dunce::canonicalize(folder_of(&path))?;
        path = folder.join(name.ok_or(ErrorKind::IsADirectory)?);
        match path.read_link() {
            Ok(target) if !is_descriptor(&path) => path = folder.join(target),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("Too many levels of symbolic links"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn temporary() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".elomill-");
    builder
}

/// Files that have no name until they are whole, so that not even `kill -9` leaves one behind.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;
    use std::{fs::File, io, path::Path};

    use rustix::fs::{AtFlags, CWD, OFlags, linkat, open};

    /// The usual mode of a new file, before the umask is applied.
    const NEW_FILE_MODE: u32 = 0o666;
    const DESCRIPTORS: &str = "/proc/self/fd";

    /// `None` if the file system lacks `O_TMPFILE`, or if `/proc`, which `link` needs, is missing.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = open(folder, flags, NEW_FILE_MODE.into()).ok()?;
        Path::new(DESCRIPTORS).exists().then(|| file.into())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let descriptor = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        Ok(linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::{fs::File, io, path::Path};

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
