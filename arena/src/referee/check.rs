//! Checking the games that a worker reports, by replaying them.

use shakmaty::{Chess, Move, Position};

use super::{Flaw, GameState, InvalidGame, Referee};
use crate::legal_move::legal_move;
use crate::record::{MAX_EVIDENCE_BYTES, side_with};
use crate::{Ending, Evidence, Game, Opening, Pair, Side};

/// Takes a game, the index of one of its plies, the position before that, and its legal move.
type Observer<'a> = dyn FnMut(&Game, usize, &Chess, Move) + 'a;

impl Referee {
    /// Replays each game from its opening, and fails if a move, ending or outcome does not hold.
    pub fn check_games(&self, openings: [&Opening; 2], pair: &Pair) -> Result<(), InvalidGame> {
        self.check_observed(openings, pair, false, &mut |_, _, _, _| {})
    }

    /// Like [`Self::check_games`], and shows each move to `observer`. For games that `were_accepted`
    /// before, it takes an adjudication by tablebases on trust, and so needs none.
    #[doc(hidden)]
    pub fn check_observed(
        &self,
        openings: [&Opening; 2],
        pair: &Pair,
        were_accepted: bool,
        observer: &mut Observer,
    ) -> Result<(), InvalidGame> {
        for ((game, white), opening) in pair.games.iter().zip(Side::BOTH).zip(openings) {
            self.replay(opening, game, observer)
                .and_then(|end| match game.ending {
                    Ending::Tablebase if were_accepted => Ok(()),
                    _ => check_ending(&end, game, white),
                })
                .map_err(|flaw| InvalidGame { white, flaw })?;
        }
        Ok(())
    }

    fn replay(
        &self,
        opening: &Opening,
        game: &Game,
        observer: &mut Observer,
    ) -> Result<GameState<'_>, Flaw> {
        let notation = self.rules.variant.castling_mode();
        let mut state = GameState::new(self, opening);
        for (played, ply) in game.plies.iter().enumerate() {
            let mv = legal_move(ply.uci, state.position())
                .filter(|mv| mv.to_uci(notation) == ply.uci)
                .ok_or(Flaw::IllegalMove(played + 1, ply.uci))?;
            if let Some((ending, _)) = state.conclusion_with_moves_left() {
                return Err(Flaw::PlayedOn(played, ending));
            }
            observer(game, played, state.position(), mv);
            state.play(mv, ply.score);
        }
        Ok(state)
    }
}

fn check_ending(end: &GameState, game: &Game, white: Side) -> Result<(), Flaw> {
    if game.ending.is_fault() != game.evidence.is_some() {
        return Err(Flaw::MisplacedEvidence);
    }
    if game.ending == Ending::Tablebase && end.may_be_in_absent_tables(game.outcome) {
        return Ok(());
    }
    let outcome = match (end.conclusion(), &game.evidence) {
        (Some((ending, outcome)), _) if ending == game.ending => outcome,
        (Some((ending, _)), _) => return Err(Flaw::WrongEnding(ending)),
        (None, None) => return Err(Flaw::Unfinished(game.ending)),
        (None, Some(evidence)) => {
            check_evidence(evidence, side_with(end.position().turn(), white))?;
            end.outcome_of_fault(game.ending)
        }
    };
    if outcome == game.outcome {
        Ok(())
    } else {
        Err(Flaw::WrongOutcome(game.ending))
    }
}

fn check_evidence(evidence: &Evidence, to_move: Side) -> Result<(), Flaw> {
    let bytes = evidence.summary.len()
        + evidence.exit.as_ref().map_or(0, String::len)
        + evidence.stderr.len()
        + evidence.transcript.len()
        + evidence.replay.len();
    if evidence.side != to_move {
        Err(Flaw::WrongCulprit(evidence.side))
    } else if bytes > MAX_EVIDENCE_BYTES {
        Err(Flaw::OversizedEvidence)
    } else {
        Ok(())
    }
}
