//! Released items that the engine itself does not use.

use crate::chess::{MoveList, Position, Wanted};

impl Position {
    /// The legal captures and promotions.
    pub fn noisy_moves(&self) -> MoveList {
        self.list(Wanted::Noisy)
    }

    /// The legal moves that neither capture nor promote.
    pub fn quiet_moves(&self) -> MoveList {
        self.list(Wanted::Quiet)
    }
}
