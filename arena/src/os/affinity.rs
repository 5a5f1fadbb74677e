//! Keeping each game slot, and its engines, to certain processors and one scheduling policy.

use std::{io, sync::LazyLock};

use super::system::processors;
use super::topology::Topology;

impl Topology {
    /// This machine's, as it was when it was first asked for.
    pub fn detect() -> &'static Self {
        static FOUND: LazyLock<Topology> = LazyLock::new(|| Topology::new(processors::cores()));
        &FOUND
    }
}

/// Confines this thread, and the engines that it starts from now on, to the `cores` cores that
/// belong to game slot number `slot` (from 0) among those that the process may use.
pub fn pin_current_thread(slot: usize, cores: usize) -> io::Result<()> {
    let topology = Topology::detect();
    let placements = topology.placements(cores);
    let own = placements.get(slot).filter(|_| cores > 0).ok_or_else(|| {
        let message = format!(
            "the {} available cores are too few to give each game {cores} of its own; \
             lower the concurrency or turn pinning off",
            topology.threads()
        );
        io::Error::new(io::ErrorKind::InvalidInput, message)
    })?;
    processors::set_affinity(own)
}

/// Like [`pin_current_thread`], but to the processors with these numbers.
pub fn pin_current_thread_to(numbers: &[usize]) -> io::Result<()> {
    let usable = Topology::detect().classes_of(numbers);
    match numbers.iter().find(|number| !usable.contains(number)) {
        Some(number) => Err(io::Error::other(format!(
            "processor {number} is not available"
        ))),
        None => processors::set_affinity(numbers),
    }
}

/// Like [`pin_current_thread`], but to the whole class of those cores, and only on a hybrid chip.
/// Left alone, the system might run one engine of a game on a fast core and the other on a slow one.
pub fn confine_current_thread(slot: usize, cores: usize) -> io::Result<()> {
    let topology = Topology::detect();
    let placements = topology.placements(cores);
    match placements.iter().cycle().nth(slot) {
        Some(own) if topology.is_hybrid() => processors::set_affinity(&topology.classes_of(own)),
        _ => Ok(()),
    }
}

/// Sets `SCHED_BATCH` for this thread and what it starts from now on. Such a thread preempts no
/// other when it wakes, so an engine writes its whole answer before it is read. Off Linux, or if
/// the user has chosen how this process is scheduled, nothing changes.
pub fn set_batch_scheduling(is_batch: bool) {
    #[cfg(not(target_os = "linux"))]
    let _ = is_batch;
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code, reason = "scheduling policies have no safe wrapper")]
    // SAFETY: zeros are a valid `sched_param`, and the calls touch no other memory.
    unsafe {
        if libc::sched_getscheduler(libc::getpid()) == libc::SCHED_OTHER {
            let policy = if is_batch {
                libc::SCHED_BATCH
            } else {
                libc::SCHED_OTHER
            };
            libc::sched_setscheduler(0, policy, &std::mem::zeroed());
        }
    }
}
