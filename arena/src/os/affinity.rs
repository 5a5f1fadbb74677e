//! Giving each game slot cores of its own.

use std::io;

/// Confines this thread, and the engines that it starts from now on, to the `cores` cores that
/// belong to game slot number `slot` (from 0) among those that the process may use.
#[cfg(target_os = "linux")]
pub fn pin_current_thread(slot: usize, cores: usize) -> io::Result<()> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    // The main thread's set, since this thread may have been pinned before.
    let allowed = sched_getaffinity(Some(rustix::process::getpid()))?;
    let mut own = CpuSet::new();
    (0..CpuSet::MAX_CPU)
        .filter(|&core| allowed.is_set(core))
        .skip(slot.saturating_mul(cores))
        .take(cores)
        .for_each(|core| own.set(core));
    if (own.count() as usize) < cores {
        let message = format!(
            "the {} available cores are too few to give each game {cores} of its own; \
             lower the concurrency or turn pinning off",
            allowed.count()
        );
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    Ok(sched_setaffinity(None, &own)?)
}

/// Fails: only Linux can pin a thread to cores.
#[cfg(not(target_os = "linux"))]
pub fn pin_current_thread(_slot: usize, _cores: usize) -> io::Result<()> {
    let message = "pinning games to cores needs Linux";
    Err(io::Error::new(io::ErrorKind::Unsupported, message))
}
