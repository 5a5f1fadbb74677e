//! The coordinator's decisions: who plays what, which pairs count and when a test ends.
//!
//! The scheduler is a state machine with no I/O. It is handed the time and any random numbers, and
//! leaves what must be stored or sent in its [`Effects`].

mod activity;
mod assign;
mod auditing;
mod audits;
mod batches;
mod blocking;
mod capacity;
mod changes;
mod checkpoints;
mod decaying_sum;
mod effects;
mod eligibility;
mod exclusion;
mod fair_share;
mod faults;
mod fleet;
mod leases;
mod live_test;
mod order;
mod pace;
mod parallel_series;
mod permissions;
mod policy;
mod race;
mod readiness;
mod reports;
mod results;
mod speeds;
mod state;
#[cfg(test)]
mod tests;
mod timing;
mod tune_path;
mod usage;

pub(crate) use self::activity::Load;
pub(crate) use self::changes::length_in_words;
pub(crate) use self::effects::{
    Assignment, Changes, Effects, Membership, Notice, RefereedPair, StoredPair, SubmittedTest,
    WorkerRecord,
};
pub(crate) use self::leases::Lease;
pub(crate) use self::live_test::SavedTest;
pub(crate) use self::order::{Cursor, PairResult};
pub use self::policy::Policy;
pub(crate) use self::readiness::Preparation;
pub(crate) use self::reports::{Admission, PairClaim};
pub(crate) use self::results::Contribution;
pub(crate) use self::state::Scheduler;
#[cfg(test)]
pub(crate) use self::tests::samples;
pub(crate) use self::tune_path::PathChange;
