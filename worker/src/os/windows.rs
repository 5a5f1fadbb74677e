//! Files and programs on Windows, where no program is confined to a folder.

#![allow(unsafe_code, reason = "these system calls have no safe wrapper")]

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::{io::AsRawHandle, process::CommandExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FileBasicInfo, GetFileInformationByHandleEx,
};
use windows_sys::Win32::System::Power::{
    ES_CONTINUOUS, ES_SYSTEM_REQUIRED, SetThreadExecutionState,
};

const CMD: &str = "cmd.exe";

/// Keeps the machine, but not its screen, from sleeping until the thread that made it drops it.
pub struct KeepAwake;

impl KeepAwake {
    pub fn new() -> Self {
        // SAFETY: it takes no pointer.
        unsafe { SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED) };
        Self
    }
}

impl Drop for KeepAwake {
    fn drop(&mut self) {
        // SAFETY: it takes no pointer.
        unsafe { SetThreadExecutionState(ES_CONTINUOUS) };
    }
}

/// The shell for a custom build: `sh` from `PATH` or from Git for Windows, or else `cmd`.
pub fn shell() -> PathBuf {
    let of_git = || {
        Some(
            which::which_global("git")
                .ok()?
                .parent()?
                .with_file_name("bin/sh.exe"),
        )
    };
    let found = which::which_global("sh.exe").ok().or_else(of_git);
    found.filter(|it| it.is_file()).unwrap_or(CMD.into())
}

/// Has [`shell`] run `line`.
pub fn shell_command(shell: &mut Command, line: &str) {
    if shell.get_program() == CMD {
        // `cmd` does not understand the usual escapes. With /S it strips just the outer quotes.
        shell.raw_arg(format!("/D /S /C \"{line}\""));
    } else {
        shell.args(["-c", line]);
    }
}

/// Gives `new` the content of `original`. An ordinary user may not make symbolic links, so a file
/// gets a hard link or else a copy, and a folder is made again with such files in it.
pub fn link(original: impl AsRef<Path>, new: impl AsRef<Path>) -> io::Result<()> {
    let (original, new) = (original.as_ref(), new.as_ref());
    if !original.is_dir() {
        return match fs::hard_link(original, new) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                fs::copy(original, new).map(drop)
            }
            linked => linked,
        };
    }
    fs::create_dir(new)?;
    for child in fs::read_dir(original)? {
        let child = child?;
        // Either of these could lead back here without end.
        if !child.file_type()?.is_symlink() && !new.starts_with(child.path()) {
            link(child.path(), new.join(child.file_name()))?;
        }
    }
    Ok(())
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

#[expect(clippy::unnecessary_wraps, reason = "it can fail on Unix")]
pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// A string that changes whenever the file or folder is replaced or written to.
pub fn file_identity(path: &Path) -> io::Result<String> {
    const BYTES: u32 = 40;
    const _: () = assert!(size_of::<FILE_BASIC_INFO>() == BYTES as usize);
    let mut options = File::options();
    options.read(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    let (file, mut times) = (options.open(path)?, FILE_BASIC_INFO::default());
    let (handle, out) = (file.as_raw_handle(), (&raw mut times).cast());
    // SAFETY: the handle is open, and `times` has the class's type and the given size.
    if unsafe { GetFileInformationByHandleEx(handle, FileBasicInfo, out, BYTES) } == 0 {
        return Err(io::Error::last_os_error());
    }
    // Copying keeps the time of the last write, but not that of the last change.
    let (written, changed) = (times.LastWriteTime, times.ChangeTime);
    Ok(format!("{}:{written}:{changed}", file.metadata()?.len()))
}

/// Whether an exception ended the process, such as an access violation or a missing library.
pub fn died_of_signal(status: ExitStatus) -> bool {
    (status.code()).is_some_and(|code| code.cast_unsigned() >> 28 == 0xC)
}

/// Only a confined build needs this.
pub fn open_within(_root: &Path, _path: &Path) -> io::Result<File> {
    Err(ErrorKind::Unsupported.into())
}

/// It takes the rights of the data folder or the user's temporary folder, which are private.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Removes a file or a folder, and follows no link.
pub fn remove_tree(root: &Path) -> io::Result<()> {
    if fs::symlink_metadata(root)?.is_file() {
        return fs::remove_file(root);
    }
    fs::remove_dir_all(root)
}
