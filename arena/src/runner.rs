//! Playing pairs of games between two engines.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use shakmaty::{ByColor, Position};

use crate::record::side_with;
use crate::referee::GameState;
use crate::timer::Timer;
use crate::uci::{Fault, PositionCommand};
use crate::{
    Engine, EngineCommand, EngineOption, Game, Limit, Opening, Ply, Referee, SearchReport, Side,
    Sides, StartError, Timeouts,
};

/// Who plays whom, under which rules.
#[derive(Clone, Debug)]
pub struct MatchConfig {
    /// The two engines.
    pub engines: Sides<EngineCommand>,
    /// Decides the games.
    pub referee: Referee,
    /// How long to wait for the engines.
    pub timeouts: Timeouts,
}

/// Why a pair has no result. An engine that fails during a game loses it, which is a result.
#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    /// The caller set the abort flag.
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

/// Plays the games of one game slot. Its two engines start when first needed, are kept from game to
/// game, are replaced after a fault, and are shut down on drop.
#[derive(Debug)]
pub struct Runner {
    config: Arc<MatchConfig>,
    engines: Sides<Option<Engine>>,
    /// Set before each game, on top of the engines' own options.
    tuned_options: Sides<Vec<EngineOption>>,
}

impl Runner {
    /// Starts no process yet.
    pub fn new(config: Arc<MatchConfig>) -> Self {
        Self {
            config,
            engines: Sides::default(),
            tuned_options: Sides::default(),
        }
    }

    /// Has these options set before each game from now on, as a tune does for each pair.
    pub fn set_tuned_options(&mut self, options: Sides<Vec<EngineOption>>) {
        self.tuned_options = options;
    }

    /// Starts the engines now, to learn early whether they can play.
    pub fn start_engines(&mut self) -> Result<(), PlayError> {
        self.prepare(&AtomicBool::new(false)).map(drop)
    }

    /// The warnings from the start of the running engines, each beginning with its side.
    pub fn warnings(&self) -> Vec<String> {
        let of_side = |side| {
            let warnings = self.engines[side].iter().flat_map(Engine::warnings);
            warnings.map(move |warning| format!("{side} {warning}"))
        };
        Side::BOTH.into_iter().flat_map(of_side).collect()
    }

    /// The options of a side's engine, if that is running.
    pub fn declared(&self, side: Side) -> &[crate::Declaration] {
        self.engines[side].as_ref().map_or(&[], Engine::declared)
    }

    /// Plays one game, after starting any engine that is not running. Blocks until the game is
    /// over, or until shortly after `abort` is set. `observer` is shown each search, off the clock.
    pub fn play_game(
        &mut self,
        opening: &Opening,
        white: Side,
        limits: Sides<Limit>,
        abort: &AtomicBool,
        mut observer: Option<&mut dyn FnMut(SearchReport)>,
    ) -> Result<Game, PlayError> {
        let config = Arc::clone(&self.config);
        let mut engines = self.prepare(abort)?;
        for side in Side::BOTH {
            engines[side].search_output = observer.is_some().then(Vec::new);
        }
        let mut state = GameState::new(&config.referee, opening);
        let mut command = PositionCommand::new(opening, config.referee.rules().variant);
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
            if let (Some(observer), Some(output)) = (&mut observer, &engines[side].search_output) {
                observer(SearchReport {
                    side,
                    position: state.position(),
                    time_left: timers[turn].on_clock(),
                    output,
                });
            }
            state.play(reply.mv, score);
            plies.push(reply.to_ply(command.push(reply.mv)));
        }
    }

    /// Ends a game on a fault. The engine is killed, or a late `bestmove` could be taken for its
    /// move in the next game.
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
        let (config, tuned_options) = (&self.config, &self.tuned_options);
        Ok(Sides {
            dev: config.prepare(Side::Dev, dev, &tuned_options.dev, abort)?,
            base: config.prepare(Side::Base, base, &tuned_options.base, abort)?,
        })
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let Sides { dev, base } = &mut self.engines;
        for engine in [dev, base].into_iter().flatten() {
            engine.ask_to_quit();
        }
    }
}

impl MatchConfig {
    /// Readies the `running` engine for a new game, or starts one if that is missing, dead or hung.
    fn prepare<'a>(
        &self,
        side: Side,
        running: &'a mut Option<Engine>,
        tuned_options: &[EngineOption],
        abort: &AtomicBool,
    ) -> Result<&'a mut Engine, PlayError> {
        let for_new_game =
            |mut engine: Engine| engine.new_game(tuned_options, abort).map(|()| engine);
        drop(running.take_if(|engine| self.engines[side].restart && engine.has_searched()));
        if let Some(Ok(engine)) = running.take().map(for_new_game) {
            return Ok(running.insert(engine));
        }
        let variant = self.referee.rules().variant;
        let started = Engine::launch(abort, &self.engines[side], variant, self.timeouts);
        match started.and_then(for_new_game) {
            Ok(engine) => Ok(running.insert(engine)),
            Err(_) if abort.load(Ordering::Relaxed) => Err(PlayError::Aborted),
            Err(error) => Err(PlayError::Start { side, error }),
        }
    }
}
