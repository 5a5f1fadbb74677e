//! Answering the system calls that a build's filter hands to the launcher.

use std::{os::fd::OwnedFd, path::Path};

use super::{calls, kernel, modes, stand_ins};

/// Answers requests for as long as they can be received.
pub fn serve(listener: &OwnedFd, folder: &Path) {
    loop {
        let request = match kernel::receive(listener) {
            Ok(request) => request,
            Err(error) if matches!(error.raw_os_error(), Some(libc::EINTR | libc::ENOENT)) => {
                continue;
            }
            Err(_) => return,
        };
        let mut opens = calls::OPENS.iter();
        let open = opens.find(|(call, _)| *call == libc::c_long::from(request.data.nr));
        // A reply fails only if the caller has been interrupted or killed.
        let _ = match open {
            None => kernel::reply(
                listener,
                request.id,
                modes::change(&request, folder).map(|()| 0),
            ),
            // The path comes just before the flags.
            Some(&(_, flags)) => {
                match stand_ins::open(&request, request.data.args[usize::from(flags) - 1]) {
                    Some(file) => kernel::reply_with_file(listener, request.id, &file),
                    None => kernel::let_continue(listener, request.id),
                }
            }
        };
    }
}
