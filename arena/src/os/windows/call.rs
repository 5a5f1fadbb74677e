//! The conventions of Windows' system calls.

use std::io;

/// The outcome of a call that returns zero on failure.
pub fn checked(status: i32) -> io::Result<()> {
    match status {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// The size of a call's argument.
pub fn size<T: ?Sized>(value: &T) -> u32 {
    size_of_val(value).try_into().unwrap_or(u32::MAX)
}
