//! Plays as a person would, rates how hard a line is for one, and finds puzzles.
//!
//! `policy` predicts people's moves, `mcts` searches by it, and `style` sets how strong and how varied
//! that play is. `difficulty` rates a line, `solution` says which lines are forced, and `puzzles`
//! finds those in games. The networks of `policy` and `difficulty` are each a `graph` with `weights`.

pub mod difficulty;
mod graph;
mod mcts;
pub mod policy;
pub(crate) mod puzzles;
pub(crate) mod solution;
mod style;
mod weights;

pub use graph::{Graph, Term, Vector, WIDTH, activation, softmax};
pub use style::Style;
pub(crate) use style::{LEVELS, Level};
pub use weights::Weights;
