//! Work that is shared among cores.

use std::{panic, thread};

/// Does each job on a thread of its own, and returns the results in the order of the jobs.
pub fn in_parallel<Job: Send, T: Send>(
    jobs: impl IntoIterator<Item = Job>,
    work: impl Fn(Job) -> T + Sync,
) -> Vec<T> {
    thread::scope(|scope| {
        let threads: Vec<_> = jobs
            .into_iter()
            .map(|job| scope.spawn(|| work(job)))
            .collect();
        let results = threads.into_iter().map(thread::ScopedJoinHandle::join);
        results
            .map(|result| result.unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .collect()
    })
}
