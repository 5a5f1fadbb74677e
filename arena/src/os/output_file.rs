//! Files that are written for the user, which are replaced whole or not at all.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{self, Path, PathBuf};

use rustix::fs::{Access, access};
use tempfile::TempPath;

/// The usual mode of a new file, before the umask is applied.
const NEW_FILE_MODE: u32 = 0o666;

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
            Ok(found) if !found.is_file() && !found.is_dir() => Ok(access(path, Access::WRITE_OK)?),
            _ => Self::create(path).map(drop),
        }
    }

    /// Starts the new content. For a named pipe, this waits for a reader.
    pub fn create(path: &Path) -> io::Result<Self> {
        let old = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        let target = follow_links(path)?;
        if let Some(old) = &old {
            if let Some(file) = open_directly(&target, old)? {
                let replaces = None;
                return Ok(Self { file, replaces });
            }
            // A rename ignores the old file's permissions, so a read-only file must be refused
            // here.
            access(&target, Access::WRITE_OK)?;
        }
        let folder = folder_of(&target);
        let (file, name) = if let Some(file) = unnamed::create(folder) {
            (file, None)
        } else {
            let mode = Permissions::from_mode(NEW_FILE_MODE);
            let named = temporary().permissions(mode).tempfile_in(folder)?;
            let (file, name) = named.into_parts();
            (file, Some(name))
        };
        if let Some(old) = old {
            // Errors are ignored: only root may change the owner, and some file systems have no
            // owners or modes.
            _ = fchown(&file, Some(old.uid()), None);
            _ = fchown(&file, None, Some(old.gid()));
            _ = file.set_permissions(old.permissions());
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
    if let (Ok(output), Ok(other)) = (fs::metadata(output), fs::metadata(other))
        && is_same_file(&output, &other)
    {
        return true;
    }
    let other = other.canonicalize().or_else(|_| follow_links(other));
    matches!((follow_links(output), other), (Ok(output), Ok(other)) if output.starts_with(&other))
}

/// Like `canonicalize`, but the file need not exist, and a descriptor's link is not followed.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    /// As on Linux.
    const MAX_LINKS: usize = 40;
    let mut path = path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let names_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let name = path.file_name().filter(|_| !names_folder);
        let folder = folder_of(&path).canonicalize()?;
        path = folder.join(name.ok_or(ErrorKind::IsADirectory)?);
        match path.read_link() {
            Ok(target) if !is_descriptor(&path) => path = folder.join(target),
            _ => return Ok(path),
        }
    }
    Err(rustix::io::Errno::LOOP.into())
}

/// Opens `path` if it is a standard stream, a pipe, a device or a descriptor's link, none of which
/// may be replaced by a rename.
fn open_directly(path: &Path, found: &Metadata) -> io::Result<Option<File>> {
    // If it is our stdout or stderr, share that descriptor. A second one would have its own offset,
    // and overwrite what is printed.
    for stream in [io::stdout().as_fd(), io::stderr().as_fd()] {
        let stream = File::from(stream.try_clone_to_owned()?);
        if is_same_file(&stream.metadata()?, found) {
            return Ok(Some(stream));
        }
    }
    let is_direct = !found.is_file() || is_descriptor(path);
    let opened = is_direct.then(|| File::options().append(true).open(path));
    opened.transpose()
}

fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/dev/fd")
}

fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    (one.dev(), one.ino()) == (other.dev(), other.ino())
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

    const DESCRIPTORS: &str = "/proc/self/fd";

    /// `None` if the file system lacks `O_TMPFILE`, or if `/proc`, which `link` needs, is missing.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = open(folder, flags, super::NEW_FILE_MODE.into()).ok()?;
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
