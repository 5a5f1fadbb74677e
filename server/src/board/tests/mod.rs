//! The board in simulated time.

mod audits;
mod conduct;
mod disk;
mod fitting;
mod fleet;
mod interleavings;
mod large_fleet;
mod leases;
mod ordering;
mod pacing;
mod races;
pub mod samples;
mod self_play;
mod sharing;
mod verdicts;
mod vetting;
mod world;
