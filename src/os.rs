//! What the command needs of a Unix system.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::task::Poll;
use std::{ffi::OsString, future, io, mem, ptr};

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
        if !ignores_hangups() {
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

#[expect(unsafe_code, reason = "a signal's disposition has no safe wrapper")]
fn ignores_hangups() -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(libc::SIGHUP, ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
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
            libc::signal(libc::SIGHUP, libc::SIG_IGN);
            Ok(())
        });
    }
    command.spawn().map(drop)
}
