//! The scheduler in simulated time.

mod audits;
mod capacity;
mod exclusion;
mod fake_store;
mod fleet;
mod interleavings;
mod large_fleet;
mod leases;
mod ordering;
mod pacing;
mod races;
mod readiness;
pub mod samples;
mod self_play;
mod sharing;
mod simulation;
mod timing;
mod verdicts;
