//! The tuners. Internal to Elomill.
//!
//! Each is a pure function of its random bits and of the results in their order of arrival, so its
//! state need not be stored. To stay so, it says how far ahead pairs may be handed out.

mod genetic;
mod gradient;
mod step_search;
mod tunable;

pub use genetic::{Generation, Genetic};
pub use gradient::Spsa;
pub use step_search::Influence;
pub use tunable::{Form, Tunable, TunableError};

/// A pair of a tune, once it has been played.
#[derive(Clone, Copy, Debug)]
pub struct TrialResult {
    pub index: u64,
    /// Dev's wins less its losses.
    pub net_wins: i8,
    /// Whether its worker is excluded. It still has its part in what chose the later trials, since
    /// those have been played and cannot change.
    pub is_excluded: bool,
}
