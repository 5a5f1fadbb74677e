//! Playing pairs, on one thread for each game at a time.

mod notes;
mod pauses;
mod pool;
mod queue;
mod slot;

pub use pool::Pool;
pub use slot::start_threads;
