//! Deciding games, and checking those that others report.

mod check;
mod error;
mod state;
mod streaks;
mod tablebases;

use std::sync::Arc;

pub use error::{Flaw, InvalidGame};
pub(crate) use state::GameState;
pub use tablebases::{TablebaseError, Tablebases};

use crate::{Adjudication, Rules};

/// The rules of chess together with those of one test.
#[derive(Clone, Debug)]
pub struct Referee {
    rules: Rules,
    tablebases: Option<Arc<Tablebases>>,
    adjudication: Adjudication,
}

impl Referee {
    /// Whoever plays a game and whoever checks it must use the same rules and the same tables.
    pub fn new(rules: Rules, tablebases: Option<Arc<Tablebases>>) -> Self {
        let adjudication = Adjudication::default();
        Self {
            rules,
            tablebases,
            adjudication,
        }
    }

    /// The same referee, with another reading of its rules and tables.
    #[doc(hidden)]
    #[must_use]
    pub fn with(self, adjudication: Adjudication) -> Self {
        Self {
            adjudication,
            ..self
        }
    }

    /// The test's own rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }
}

#[cfg(test)]
mod tests;
