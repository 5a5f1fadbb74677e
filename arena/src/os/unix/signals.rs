//! The only place that sends a signal; `clippy.toml` forbids the other ways.

#![allow(
    unsafe_code,
    reason = "rustix assumes that a group's id is not 0, which it is in some containers"
)]

use std::io;
use std::process::Child;

use rustix::process::{Pid, Signal};

/// Who gets a signal.
#[derive(Clone, Copy, Debug)]
pub enum Recipient {
    /// The process with this id.
    Process(i32),
    /// Every process of the group with this id.
    Group(i32),
}

impl Recipient {
    /// A child that has not been reaped. The id of one that has may belong to someone else.
    pub fn child(child: &Child) -> Self {
        Self::Process(Pid::from_child(child).as_raw_pid())
    }
}

/// Sends `signal`, or with `None` only finds out whether it could be sent.
///
/// Ids below 2 and the caller's own group are refused. To `kill(2)`, 0 means the caller's group,
/// and group 1 means every process of the machine.
pub fn send_signal(recipient: Recipient, signal: Option<Signal>) -> io::Result<()> {
    let target = match recipient {
        Recipient::Process(id @ 2..) => id,
        Recipient::Group(id @ 2..) if id != own_group() => -id,
        _ => {
            let refusal = format!("refusing to signal {recipient:?}");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, refusal));
        }
    };
    // SAFETY: it takes no pointer.
    #[expect(clippy::disallowed_methods, reason = "the target is checked above")]
    match unsafe { libc::kill(target, signal.map_or(0, Signal::as_raw)) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Kills a child, unless it has ended, and reaps it.
pub fn kill_child(child: &mut Child) -> io::Result<()> {
    if child.try_wait()?.is_none() {
        send_signal(Recipient::child(child), Some(Signal::KILL))?;
    }
    child.wait().map(drop)
}

fn own_group() -> i32 {
    // SAFETY: it takes no argument and cannot fail.
    unsafe { libc::getpgrp() }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use super::*;

    /// It passes no signal, so nothing would be hit even if the check were broken.
    #[test]
    fn init_every_process_and_the_own_group_are_refused() {
        let mut child = Command::new("sleep");
        let mut child = child.arg("60").process_group(0).spawn().unwrap();
        let id = Pid::from_child(&child).as_raw_pid();
        let both = |id| [Recipient::Process(id), Recipient::Group(id)];
        let outcome = |recipient| send_signal(recipient, None).map_err(|error| error.to_string());

        let special = [i32::MIN, -id, -own_group(), -1, 0, 1].map(both).concat();
        for recipient in special.into_iter().chain([Recipient::Group(own_group())]) {
            let refusal = format!("refusing to signal {recipient:?}");
            assert_eq!(outcome(recipient), Err(refusal));
        }
        assert_eq!(both(id).map(outcome), [Ok(()), Ok(())]);
        kill_child(&mut child).unwrap();
        assert_eq!(child.wait().unwrap().code(), None);
    }
}
