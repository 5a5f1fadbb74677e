//! A game in progress: the one definition of when and how it ends.

use shakmaty::{Chess, Move, Position};

use super::Referee;
use super::streaks::{Streaks, plies_in};
use crate::legal_move::has_legal_move;
use crate::rules::FIFTY_MOVES_IN_PLIES;
use crate::{Ending, Opening, Outcome, Score};

/// How a game ended and who won it.
pub(crate) type Conclusion = (Ending, Outcome);

/// The runner plays a game through this and the referee replays it, so the two cannot disagree.
#[derive(Clone, Debug)]
pub(crate) struct GameState<'a> {
    referee: &'a Referee,
    position: Chess,
    /// The positions before this one, back to the last capture or pawn move.
    earlier: Vec<Chess>,
    /// The plies since the opening.
    plies: u64,
    streaks: Streaks,
}

impl<'a> GameState<'a> {
    pub fn new(referee: &'a Referee, opening: &Opening) -> Self {
        let mut state = Self {
            referee,
            position: opening.start().clone(),
            earlier: Vec::new(),
            plies: 0,
            streaks: Streaks::default(),
        };
        for &mv in opening.moves() {
            state.advance(mv);
        }
        state
    }

    pub fn position(&self) -> &Chess {
        &self.position
    }

    /// Plays a legal move that came with `score`.
    pub fn play(&mut self, mv: Move, score: Option<Score>) {
        let mover = self.position.turn();
        self.streaks.record(&self.referee.rules, mover, score);
        self.plies += 1;
        self.advance(mv);
    }

    /// How the game has ended, if it has. Mate outranks every other rule.
    pub fn conclusion(&self) -> Option<Conclusion> {
        if has_legal_move(&self.position) {
            self.conclusion_with_moves_left()
        } else if self.position.is_check() {
            Some((Ending::Checkmate, Outcome::Won(!self.position.turn())))
        } else {
            Some((Ending::Stalemate, Outcome::Drawn))
        }
    }

    /// [`Self::conclusion`] for a caller that knows of a legal move, which saves generating them.
    pub fn conclusion_with_moves_left(&self) -> Option<Conclusion> {
        self.draw_by_rule()
            .map(|ending| (ending, Outcome::Drawn))
            .or_else(|| self.adjudication())
    }

    /// Whether tables that the player has and this referee lacks could end the game so.
    pub fn may_be_in_absent_tables(&self, outcome: Outcome) -> bool {
        let limits = self.referee.adjudication;
        self.referee.tablebases.is_none()
            && limits.tablebase_pieces.is_some()
            && limits.looks_up(&self.position)
            && limits.takes(outcome)
            && has_legal_move(&self.position)
            && self.draw_by_rule().is_none()
    }

    /// The outcome if the side to move commits `fault` now.
    pub fn outcome_of_fault(&self, fault: Ending) -> Outcome {
        let opponent = !self.position.turn();
        if fault == Ending::TimeLoss && self.position.has_insufficient_material(opponent) {
            Outcome::Drawn
        } else {
            Outcome::Won(opponent)
        }
    }

    fn advance(&mut self, mv: Move) {
        if mv.is_zeroing() {
            self.earlier.clear();
        } else {
            self.earlier.push(self.position.clone());
        }
        self.position.play_unchecked(mv);
    }

    fn draw_by_rule(&self) -> Option<Ending> {
        if self.position.is_insufficient_material() {
            Some(Ending::InsufficientMaterial)
        } else if self.position.halfmoves() >= FIFTY_MOVES_IN_PLIES {
            Some(Ending::FiftyMoves)
        } else {
            self.stood_twice_before().then_some(Ending::Repetition)
        }
    }

    /// Equality of positions ignores the counters and an en passant square that cannot be used.
    fn stood_twice_before(&self) -> bool {
        let same_turn = self.earlier.iter().rev().skip(1).step_by(2);
        same_turn.filter(|&old| *old == self.position).count() >= 2
    }

    fn adjudication(&self) -> Option<Conclusion> {
        let Referee {
            rules,
            tablebases,
            adjudication,
        } = self.referee;
        let moves_played = self.position.fullmoves().get() - 1;
        if let Some(outcome) = tablebases
            .as_ref()
            .and_then(|t| t.probe(&self.position, *adjudication))
        {
            Some((Ending::Tablebase, outcome))
        } else if let Some(winner) = self.streaks.winner(rules, adjudication.one_sided) {
            Some((Ending::Resignation, Outcome::Won(winner)))
        } else if self.streaks.is_drawn(rules, moves_played) {
            Some((Ending::DrawAdjudication, Outcome::Drawn))
        } else {
            let is_capped = rules.max_moves.is_some_and(|n| self.plies >= plies_in(n));
            is_capped.then_some((Ending::MoveCap, Outcome::Drawn))
        }
    }
}
