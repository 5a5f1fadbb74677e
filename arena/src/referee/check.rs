//! Checking the games that a worker reports, by replaying them.

use shakmaty::Position;

use super::{Flaw, GameState, InvalidGame, Referee};
use crate::record::{MAX_EVIDENCE_BYTES, side_with};
use crate::{Ending, Evidence, Game, Opening, Pair, Ply, Side};

impl Referee {
    /// Replays each game from its opening, and fails if a move, ending or outcome does not hold.
    pub fn check_games(&self, openings: [&Opening; 2], pair: &Pair) -> Result<(), InvalidGame> {
        self.check_each(openings, pair, check_ending)
    }

    /// Like [`Self::check_games`], for games that were accepted before. It takes an adjudication
    /// by tablebases on trust, and so needs none.
    #[doc(hidden)]
    pub fn check_stored(&self, openings: [&Opening; 2], pair: &Pair) -> Result<(), InvalidGame> {
        self.check_each(openings, pair, |end, game, white| match game.ending {
            Ending::Tablebase => Ok(()),
            _ => check_ending(end, game, white),
        })
    }

    fn check_each(
        &self,
        openings: [&Opening; 2],
        pair: &Pair,
        check_ending: fn(&GameState, &Game, Side) -> Result<(), Flaw>,
    ) -> Result<(), InvalidGame> {
        for ((game, white), opening) in pair.games.iter().zip(Side::BOTH).zip(openings) {
            self.replay(opening, &game.plies)
                .and_then(|end| check_ending(&end, game, white))
                .map_err(|flaw| InvalidGame { white, flaw })?;
        }
        Ok(())
    }

    fn replay(&self, opening: &Opening, plies: &[Ply]) -> Result<GameState<'_>, Flaw> {
        let notation = self.rules.variant.castling_mode();
        let mut state = GameState::new(self, opening);
        for (played, ply) in plies.iter().enumerate() {
            let mv = (ply.uci.to_move(state.position()).ok())
                .filter(|mv| mv.to_uci(notation) == ply.uci)
                .ok_or(Flaw::IllegalMove(played + 1, ply.uci))?;
            if let Some((ending, _)) = state.conclusion_with_moves_left() {
                return Err(Flaw::PlayedOn(played, ending));
            }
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
