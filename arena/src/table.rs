//! Playing pairs of games between two engines.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use shakmaty::{ByColor, Position};

use crate::record::side_with;
use crate::referee::GameState;
use crate::timer::Timer;
use crate::uci::{Fault, PositionCommand};
use crate::{
    Engine, EngineConfig, EngineOption, Game, Limit, Opening, Pair, Ply, Referee, Side, Sides,
    StartError, Timeouts,
};

/// Who plays whom, under which rules.
#[derive(Clone, Debug)]
pub struct Pairing {
    /// The two engines.
    pub engines: Sides<EngineConfig>,
    /// Decides the games.
    pub referee: Referee,
    /// How long to wait for the engines.
    pub timeouts: Timeouts,
}

/// Why a pair has no result. An engine that fails during a game loses it, which is a result.
#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    /// The caller called the pair off.
    #[error("the pair was aborted")]
    Aborted,
    /// An engine could not be made ready for a game.
    #[error("the {side} engine {error}")]
    Start {
        /// The engine.
        side: Side,
        /// What went wrong.
        error: StartError,
    },
}

/// One game slot. Its two engines start when first needed, are kept from game to game, are
/// replaced after a fault, and are shut down on drop.
#[derive(Debug)]
pub struct Table {
    pairing: Arc<Pairing>,
    engines: Sides<Option<Engine>>,
    /// Set before each game, on top of the pairing's own options.
    trial: Sides<Vec<EngineOption>>,
}

impl Table {
    /// A table with no process yet.
    pub fn new(pairing: Arc<Pairing>) -> Self {
        Self {
            pairing,
            engines: Sides::default(),
            trial: Sides::default(),
        }
    }

    /// Has these options set before each game from now on, as a tune does for each pair.
    pub fn try_options(&mut self, options: Sides<Vec<EngineOption>>) {
        self.trial = options;
    }

    /// Starts the engines now, to learn early whether they can play.
    pub fn start_engines(&mut self) -> Result<(), PlayError> {
        self.prepare(&AtomicBool::new(false)).map(drop)
    }

    /// What the user should know of how the running engines have started. Internal to Elomill.
    #[doc(hidden)]
    pub fn warnings(&self) -> Vec<String> {
        let of_side = |side| {
            let warnings = self.engines[side].iter().flat_map(Engine::warnings);
            warnings.map(move |warning| format!("{side} {warning}"))
        };
        Side::BOTH.into_iter().flat_map(of_side).collect()
    }

    /// Plays the first opening with dev as White, then the second with dev as Black. Blocks until
    /// both games are over, or until shortly after `abort` is set.
    pub fn play_games(
        &mut self,
        openings: [&Opening; 2],
        limits: Sides<Limit>,
        abort: &AtomicBool,
    ) -> Result<Pair, PlayError> {
        let first = self.play_game(openings[0], Side::Dev, limits, abort)?;
        let second = self.play_game(openings[1], Side::Base, limits, abort)?;
        Ok(Pair {
            games: [first, second],
        })
    }

    /// One game of a pair. Only before it can an engine be started. Internal to Elomill.
    #[doc(hidden)]
    pub fn play_game(
        &mut self,
        opening: &Opening,
        white: Side,
        limits: Sides<Limit>,
        abort: &AtomicBool,
    ) -> Result<Game, PlayError> {
        let pairing = Arc::clone(&self.pairing);
        let mut engines = self.prepare(abort)?;
        let mut state = GameState::new(&pairing.referee, opening);
        let mut command = PositionCommand::new(opening, pairing.referee.rules().variant);
        let mut timers = ByColor::new_with(|color| Timer::new(limits[side_with(color, white)]));
        let mut plies = Vec::new();
        loop {
            if let Some((ending, outcome)) = state.conclusion() {
                return Ok(Game {
                    plies,
                    outcome,
                    ending,
                    evidence: None,
                });
            }
            let turn = state.position().turn();
            let side = side_with(turn, white);
            let reply = match engines[side].search(state.position(), &command, &timers, abort) {
                Ok(reply) => reply,
                Err(fault) => return self.forfeit(side, &fault, &state, plies),
            };
            let score = reply.evaluation.map(|evaluation| evaluation.score);
            timers[turn].charge(reply.elapsed);
            state.play(reply.mv, score);
            plies.push(Ply {
                uci: command.push(reply.mv),
                score,
                depth: reply.evaluation.map_or(0, |evaluation| evaluation.depth),
                millis: reply.elapsed.as_millis().try_into().unwrap_or(u32::MAX),
            });
        }
    }

    /// Ends a game on a fault. The engine is killed, so that a late move reaches no other game.
    fn forfeit(
        &mut self,
        side: Side,
        fault: &Fault,
        state: &GameState,
        plies: Vec<Ply>,
    ) -> Result<Game, PlayError> {
        let evidence = self.engines[side].take().map(|mut engine| {
            let evidence = engine.evidence(side, fault);
            engine.kill();
            Box::new(evidence)
        });
        let ending = fault.ending().ok_or(PlayError::Aborted)?;
        Ok(Game {
            plies,
            outcome: state.outcome_of_fault(ending),
            ending,
            evidence,
        })
    }

    /// Both engines, ready for a new game.
    fn prepare(&mut self, abort: &AtomicBool) -> Result<Sides<&mut Engine>, PlayError> {
        let Sides { dev, base } = &mut self.engines;
        let (pairing, trial) = (&self.pairing, &self.trial);
        Ok(Sides {
            dev: pairing.prepare(Side::Dev, dev, &trial.dev, abort)?,
            base: pairing.prepare(Side::Base, base, &trial.base, abort)?,
        })
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        let Sides { dev, base } = &mut self.engines;
        for engine in [dev, base].into_iter().flatten() {
            engine.ask_to_quit();
        }
    }
}

impl Pairing {
    /// Readies the engine in `seat` for a new game, or a new one if it has died or hangs.
    fn prepare<'a>(
        &self,
        side: Side,
        seat: &'a mut Option<Engine>,
        trial: &[EngineOption],
        abort: &AtomicBool,
    ) -> Result<&'a mut Engine, PlayError> {
        let for_new_game = |mut engine: Engine| engine.new_game(trial, abort).map(|()| engine);
        if let Some(Ok(engine)) = seat.take().map(for_new_game) {
            return Ok(seat.insert(engine));
        }
        let variant = self.referee.rules().variant;
        let started = Engine::start_unless(abort, &self.engines[side], variant, self.timeouts);
        match started.and_then(for_new_game) {
            Ok(engine) => Ok(seat.insert(engine)),
            Err(_) if abort.load(Ordering::Relaxed) => Err(PlayError::Aborted),
            Err(error) => Err(PlayError::Start { side, error }),
        }
    }
}
