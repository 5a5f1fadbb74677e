//! Released types that cannot grow, and their conversions to and from their successors. The project
//! itself uses the successors.

mod plan;
mod series;

pub use plan::{Plan, PlannedMember, Work};
pub use series::{Member, Series, SeriesKind};

impl crate::Spec {
    /// The settings that a clone has unless it is given others, by their keys.
    pub fn heritage(&self) -> Vec<(&'static str, String)> {
        self.inherited_settings(&crate::Frozen::default())
    }
}
