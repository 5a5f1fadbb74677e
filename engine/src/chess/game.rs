//! A position with its history, and the rules that draw a game.

use super::{Move, Position, Role};

const FIFTY_MOVES_IN_PLIES: u16 = 100;

/// The line of play that led to a position. The search extends it and takes moves back.
#[derive(Clone, Debug, Default)]
pub struct Game {
    earlier: Vec<Position>,
    position: Position,
    /// The length of `earlier` after each null move.
    passes: Vec<usize>,
}

impl Game {
    /// A game that starts at `position`.
    pub fn new(position: Position) -> Self {
        Self {
            earlier: Vec::new(),
            position,
            passes: Vec::new(),
        }
    }

    /// The current position.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The position so many plies ago, if the game is that long.
    pub(crate) fn before(&self, plies: usize) -> Option<&Position> {
        let index = self.earlier.len().checked_sub(plies)?;
        Some(self.earlier.get(index).unwrap_or(&self.position))
    }

    /// The game from at most so many plies ago.
    pub(crate) fn with_history(&self, plies: usize) -> Self {
        let earlier = self.earlier[self.earlier.len().saturating_sub(plies)..].to_vec();
        Self {
            earlier,
            ..Self::new(self.position.clone())
        }
    }

    /// Plays a legal move.
    pub fn play(&mut self, mv: Move) {
        self.earlier.push(self.position.clone());
        self.position.make(mv);
    }

    pub(crate) fn play_null(&mut self) {
        self.earlier.push(self.position.clone());
        self.passes.push(self.earlier.len());
        self.position.make_null();
    }

    pub(crate) fn take_back(&mut self) {
        self.passes.pop_if(|&mut after| after == self.earlier.len());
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
        // A line with a null move cannot be played, so no repetition reaches back past one.
        let since_pass = self.earlier.len() - self.passes.last().unwrap_or(&0);
        let reach = since_pass.min(self.position.halfmove_clock().into());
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Notation;

    fn game(clock: u16, moves: &str) -> Game {
        let mut game = Game::new(
            format!("4k3/8/8/8/8/8/8/R3K3 w - - {clock} 90")
                .parse()
                .unwrap(),
        );
        for text in moves.split(' ') {
            match Notation::Standard.read(game.position(), text) {
                Some(mv) => game.play(mv),
                None => game.play_null(),
            }
        }
        game
    }

    #[test]
    fn a_null_move_counts_towards_the_fifty_move_rule() {
        assert!(!game(97, "pass e8d8").is_drawn(0));
        assert!(game(97, "pass e8d8 a1a2").is_drawn(0));
    }

    #[test]
    fn no_repetition_reaches_past_a_null_move() {
        assert!(!game(0, "a1a2 pass a2a1 pass").is_drawn(9));
        assert!(game(0, "pass e8d8 a1a2 d8e8 a2a1").is_drawn(9));
        let mut taken_back = game(0, "a1a2 e8d8 a2a1 pass");
        taken_back.take_back();
        taken_back.play(
            Notation::Standard
                .read(taken_back.position(), "d8e8")
                .unwrap(),
        );
        assert!(taken_back.is_drawn(9));
    }
}
