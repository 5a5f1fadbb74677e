//! A game between a person and an engine. It has no clocks and no adjudication.

mod game;
mod opponent;

pub use game::CasualGame;
pub use opponent::Opponent;
