//! Series: groups of tests under one rule.
//!
//! A series stores no state of its own. Its [`SeriesStatus`] is computed from its tests each time,
//! so it cannot disagree with them after a recount or a restart.

mod bisect;
mod chain;
mod gauntlet;
mod history;
mod json;
mod kind;
mod member;
mod plan;
mod race;
mod rule;
mod rules;
mod snapshot;
mod status;
#[cfg(test)]
mod tests;
mod tournament;
mod wire;

pub use self::kind::SeriesKind;
pub use self::member::{FrozenMember, Member, MemberInfo, Part};
pub use self::plan::{FrozenPlan, MAX_ENTRANTS, MAX_MEMBERS, MAX_PLAYERS};
pub use self::rule::{Goals, Report, Rule, Schedule};
pub use self::snapshot::Series;
pub use self::status::SeriesStatus;
