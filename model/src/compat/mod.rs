//! Released types that cannot grow, and their conversions to and from their successors. The project
//! itself uses the successors.

mod plan;
mod series;

pub use plan::{Plan, PlannedMember, Work};
pub use series::{Member, Series, SeriesKind};
