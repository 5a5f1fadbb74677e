//! What a test is: its spec, goal, state and results, and the series that group tests. No I/O.
//!
//! This crate is internal to Elomill. Use what `elomill-server` exports of it.

mod caveats;
pub mod compat;
mod details;
mod edit;
mod figures;
mod file_kind;
mod frozen;
mod goal;
mod imported;
mod inherited;
mod job;
mod lists;
mod needs;
mod online_worker;
mod progress;
mod requirements;
mod series;
mod spec;
mod speed;
mod standings;
mod state;
mod systems;
mod tally;
mod test;
mod timeline;
mod tune;
mod work;

pub use caveats::{Caveats, TimeScale};
pub use details::{CpuSplit, Details, Event, Fault, Participant, Severity};
pub use edit::Edit;
pub use figures::Figures;
pub use file_kind::FileKind;
pub use frozen::{Frozen, FrozenSpec, MAX_NOTES_CHARS, checked_notes};
pub use goal::{Conclusion, Goal, MAX_PAIRS};
pub use imported::Imported;
pub use job::Job;
pub use lists::add_new;
pub use online_worker::OnlineWorker;
pub use progress::Progress;
pub use requirements::{Requirements, Tool};
pub use series::{
    FrozenMember, FrozenPlan, Goals, MAX_ENTRANTS, MAX_MEMBERS, MAX_PLAYERS, Member, MemberInfo,
    Part, Report, Rule, Schedule, Series, SeriesKind, SeriesStatus,
};
pub use spec::{Origin, Spec};
pub use speed::Timing;
pub use standings::{Rating, Scored, Standings};
pub use state::{AuditRecord, Standing, State};
pub use systems::Systems;
pub use tally::{GameScore, PairScore, Points, Tally};
pub use test::{Activity, Test, wire::timestamp};
pub use timeline::{RatedCommit, Timeline};
pub use tune::{
    MAX_PARAMETERS, Method, MethodName, Tune, TuneFindings, Tuner, Waypoint, tuned_option,
    values_to_check,
};
pub use work::FrozenWork;
