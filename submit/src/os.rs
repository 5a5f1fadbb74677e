//! What reading sources and executables needs of the operating system.

use std::path::Path;

pub(crate) use system::{NOT_EXECUTABLE, is_executable, path_from_bytes, split_words};

/// A path within a source, with the forward slashes that git and workers on any system expect.
pub(crate) fn path_to_bytes(path: &Path) -> Vec<u8> {
    let parts: Vec<_> = path.iter().map(std::ffi::OsStr::as_encoded_bytes).collect();
    parts.join(&b'/')
}

/// The same as text, for a path that workers on any system will read.
pub(crate) fn portable(path: &Path) -> String {
    String::from_utf8_lossy(&path_to_bytes(path)).into()
}

#[cfg(unix)]
mod system {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::{Access, access};

    pub const NOT_EXECUTABLE: &str = "is not executable; run `chmod +x` on it";

    /// The path that git printed as `bytes`.
    pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
        OsStr::from_bytes(bytes).into()
    }

    /// Whether `path` is a file that this user may run.
    pub fn is_executable(path: &Path) -> bool {
        path.is_file() && access(path, Access::EXEC_OK).is_ok()
    }

    pub use shlex::split as split_words;
}

#[cfg(windows)]
mod system {
    use std::path::{Path, PathBuf};

    pub const NOT_EXECUTABLE: &str = "is not an .exe; start a script from a .bat file";

    pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
        String::from_utf8_lossy(bytes).into_owned().into()
    }

    pub fn is_executable(path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        path.is_file() && ["exe", "bat", "cmd"].iter().any(|it| extension == *it)
    }

    /// Splits as a Unix shell does, except that a backslash is part of a path and escapes nothing.
    pub fn split_words(text: &str) -> Option<Vec<String>> {
        let words = shlex::split(&text.replace('\\', "\0"))?;
        Some(words.iter().map(|it| it.replace('\0', "\\")).collect())
    }
}
