//! A position with its history, and the rules that draw a game.

use super::{Move, Position, Role};

const FIFTY_MOVES_IN_PLIES: u16 = 100;

/// The line of play that led to a position. The search extends it and takes moves back.
#[derive(Clone, Debug, Default)]
pub struct Game {
    earlier: Vec<Position>,
    position: Position,
}

impl Game {
    /// A game that starts at `position`.
    pub fn new(position: Position) -> Self {
        Self {
            earlier: Vec::new(),
            position,
        }
    }

    /// The current position.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Plays a legal move.
    pub fn play(&mut self, mv: Move) {
        self.earlier.push(self.position.clone());
        self.position.make(mv);
    }

    pub(crate) fn play_null(&mut self) {
        self.earlier.push(self.position.clone());
        self.position.make_null();
    }

    pub(crate) fn take_back(&mut self) {
        if let Some(previous) = self.earlier.pop() {
            self.position = previous;
        }
    }

    /// Whether repetition, the fifty-move rule or lack of material draws the game.
    ///
    /// One repetition is enough if it lies within the last `searched_plies`: whoever chose to
    /// repeat once can do so again.
    pub fn is_drawn(&self, searched_plies: usize) -> bool {
        self.is_repeated(searched_plies) || self.fifty_moves_passed() || self.lacks_material()
    }

    fn is_repeated(&self, searched_plies: usize) -> bool {
        let reach = self
            .earlier
            .len()
            .min(self.position.halfmove_clock().into());
        let mut repeats = (2..=reach)
            .step_by(2)
            .filter(|ago| self.earlier[self.earlier.len() - ago].key() == self.position.key());
        repeats
            .next()
            .is_some_and(|ago| ago < searched_plies || repeats.next().is_some())
    }

    /// A checkmate on the hundredth ply takes precedence over the draw.
    fn fifty_moves_passed(&self) -> bool {
        let position = &self.position;
        position.halfmove_clock() >= FIFTY_MOVES_IN_PLIES
            && !(position.in_check() && position.legal_moves().is_empty())
    }

    /// Bare kings, or one minor piece between them.
    fn lacks_material(&self) -> bool {
        let position = &self.position;
        let minors = position.all(Role::Knight) | position.all(Role::Bishop);
        position.occupied() == minors | position.all(Role::King) && !minors.has_several()
    }
}
