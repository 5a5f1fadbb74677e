//! What the command needs of Windows.

use std::fs::File;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};
use std::{ffi::OsString, future, io};

use tokio::signal::windows::{self as console, CtrlBreak, CtrlC, CtrlClose, CtrlShutdown};
use windows_sys::Win32::Foundation::{
    ERROR_PIPE_NOT_CONNECTED, HANDLE_FLAG_INHERIT, SetHandleInformation,
};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

/// Ctrl-C, Ctrl-Break and a shutdown, which no longer end the process once this exists.
pub struct Interrupts {
    ctrl_c: CtrlC,
    ctrl_break: CtrlBreak,
    shutdown: CtrlShutdown,
    close: Option<CtrlClose>,
}

impl Interrupts {
    pub fn catch() -> io::Result<Self> {
        Ok(Self {
            ctrl_c: console::ctrl_c()?,
            ctrl_break: console::ctrl_break()?,
            shutdown: console::ctrl_shutdown()?,
            close: None,
        })
    }

    /// Takes the closing of the console for one too. Windows then leaves the process five seconds.
    pub fn with_hangups(self) -> io::Result<Self> {
        let close = Some(console::ctrl_close()?);
        Ok(Self { close, ..self })
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.ctrl_c.recv() => {}
            _ = self.ctrl_break.recv() => {}
            _ = self.shutdown.recv() => {}
            Some(()) = async { self.close.as_mut()?.recv().await } => {}
        }
    }
}

/// Windows has no Ctrl-Z that suspends a process, so none ever comes.
pub struct Suspensions;

impl Suspensions {
    #[expect(clippy::unnecessary_wraps, reason = "it can fail on Unix")]
    pub fn catch(_wanted: bool) -> io::Result<Self> {
        Ok(Self)
    }

    pub async fn next(&mut self) {
        future::pending::<()>().await;
    }

    pub fn suspend() {}
}

/// Whether this is what writing to a console gives once it has closed.
pub fn is_closed_terminal(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED.cast_signed())
}

/// A path as it must be typed in `cmd` or PowerShell. No path has a double quote in it.
pub fn quote(word: &str) -> String {
    format!("\"{word}\"")
}

/// The standard output, without the buffer and the lock of [`io::stdout`].
pub fn stdout_as_file() -> io::Result<File> {
    Ok(io::stdout().as_handle().try_clone_to_owned()?.into())
}

/// Starts this program again, with a hidden console that ours cannot interrupt or close.
#[expect(unsafe_code, reason = "a handle's flags have no safe wrapper")]
pub fn spawn_self_in_background(arguments: &[OsString]) -> io::Result<()> {
    // If it inherited these, whoever reads our output would wait for it to end.
    for stream in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it takes no pointer, and only fails on a handle that is not open.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments).creation_flags(CREATE_NO_WINDOW);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    command.stderr(Stdio::null()).spawn().map(drop)
}
