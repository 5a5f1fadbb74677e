//! What the command needs of a Unix system.

use std::fs::File;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::task::Poll;
use std::{ffi::OsString, future, io, mem, ptr};

use elomill_arena::signals::{Recipient, send_signal};
use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGTSTP, c_int};
use tokio::signal::unix::{Signal, SignalKind, signal};

/// Ctrl-C and SIGTERM, which no longer end the process once this exists.
pub struct Interrupts(Vec<Signal>);

impl Interrupts {
    pub fn catch() -> io::Result<Self> {
        Ok(Self(vec![
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        ]))
    }

    /// Takes the closing of the terminal for one too, unless it is ignored, as under `nohup`.
    pub fn with_hangups(mut self) -> io::Result<Self> {
        if !is_ignored(SIGHUP) {
            self.0.push(signal(SignalKind::hangup())?);
        }
        Ok(self)
    }

    pub async fn next(&mut self) {
        future::poll_fn(|context| {
            let has_come = |signal: &mut Signal| signal.poll_recv(context).is_ready();
            if self.0.iter_mut().any(has_come) {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        })
        .await;
    }
}

/// Ctrl-Z, which suspends the process only through [`Self::suspend`] while this exists. Tokio installs
/// a handler only once, so a process can have only one of these in its life.
pub struct Suspensions(Option<Signal>);

impl Suspensions {
    pub fn catch(wanted: bool) -> io::Result<Self> {
        let catch = || signal(SignalKind::from_raw(SIGTSTP));
        let caught = (wanted && !is_ignored(SIGTSTP)).then(catch);
        Ok(Self(caught.transpose()?))
    }

    pub async fn next(&mut self) {
        match &mut self.0 {
            Some(signal) => _ = signal.recv().await,
            None => future::pending().await,
        }
    }

    /// Suspends this process as Ctrl-Z would have, and returns after `fg` or `bg`.
    #[expect(unsafe_code, reason = "a signal's disposition has no safe wrapper")]
    pub fn suspend() {
        let this = Recipient::Process(std::process::id().cast_signed());
        // SAFETY: zeros are a valid `sigaction`, the default one, and the handler is put back as
        // it was.
        unsafe {
            let (default, mut handler) = (mem::zeroed(), mem::zeroed());
            libc::sigaction(SIGTSTP, &raw const default, &raw mut handler);
            // It fails only for process 1, which cannot be suspended.
            _ = send_signal(this, Some(rustix::process::Signal::TSTP));
            libc::sigaction(SIGTSTP, &raw const handler, ptr::null_mut());
        }
    }
}

impl Drop for Suspensions {
    #[expect(unsafe_code, reason = "a signal's disposition has no safe wrapper")]
    fn drop(&mut self) {
        if self.0.is_some() {
            // SAFETY: no handler is installed.
            unsafe { libc::signal(SIGTSTP, SIG_DFL) };
        }
    }
}

/// Whether this is what writing to a terminal gives once it has closed.
pub fn is_closed_terminal(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::EIO)
}

/// `word` as it must be typed in a shell.
pub fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// The standard output, without the buffer and the lock of [`io::stdout`].
pub fn stdout_as_file() -> io::Result<File> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

#[expect(unsafe_code, reason = "a signal's disposition has no safe wrapper")]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut action) == 0 && action.sa_sigaction == SIG_IGN
    }
}

/// Starts this program again, out of reach of the terminal's Ctrl-C and of its closing.
pub fn spawn_self_in_background(arguments: &[OsString]) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments).process_group(0);
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    #[expect(unsafe_code, reason = "a signal's disposition has no safe wrapper")]
    // SAFETY: `signal` may be called between fork and exec, and no handler is installed.
    unsafe {
        command.pre_exec(|| {
            libc::signal(SIGHUP, SIG_IGN);
            Ok(())
        });
    }
    command.spawn().map(drop)
}
