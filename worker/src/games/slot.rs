//! One thread that plays pair after pair.

use std::sync::Arc;
use std::time::{Duration, Instant};

use elomill_arena::{Pair, PlayError, Runner, Side, Sides, pin_current_thread};
use elomill_proto::{Failure, v1};
use parking_lot::MutexGuard;
use tracing::warn;

use super::{Pool, PreparedTest, State, Ticket};
use crate::{failure, os};

/// Engines are kept for this long with nothing to play, in case another batch is on its way.
const ENGINE_LINGER: Duration = Duration::from_secs(3);

/// A place for one game at a time.
pub struct Slot {
    pool: Pool,
    number: usize,
    engines: Option<Engines>,
}

/// A test's running engines.
struct Engines {
    runner: Runner,
    test: Arc<PreparedTest>,
}

enum Outcome {
    /// The pair is in the outbox, or is no longer wanted.
    Done,
    PlayAgain(Ticket),
}

impl Slot {
    pub fn new(pool: Pool, number: usize) -> Self {
        Self {
            pool,
            number,
            engines: None,
        }
    }

    /// Plays until the pool is closed.
    pub fn run(mut self) {
        let pool = self.pool.clone();
        let mut state = pool.0.state.lock();
        while let Some(ticket) = self.next(&mut state) {
            pool.settle(&mut state);
            let start = Instant::now();
            let outcome = MutexGuard::unlocked(&mut state, || self.play(ticket));
            state.queue.finish(self.number);
            state.queue.pair_time = start.elapsed();
            if let Outcome::PlayAgain(ticket) = outcome {
                state.queue.push_front(ticket);
            }
            pool.settle(&mut state);
        }
    }

    /// Waits for a pair, and meanwhile shuts down engines that are no longer needed.
    fn next(&mut self, state: &mut MutexGuard<'_, State>) -> Option<Ticket> {
        let linger_until = Instant::now() + ENGINE_LINGER;
        while !state.closed {
            if let Some(ticket) = state.queue.start(self.number) {
                return Some(ticket);
            }
            match &self.engines {
                None => self.pool.0.work.wait(state),
                Some(engines) if engines.test.is_aborted() || Instant::now() >= linger_until => {
                    MutexGuard::unlocked(state, || self.engines = None);
                }
                Some(_) => drop(self.pool.0.work.wait_until(state, linger_until)),
            }
        }
        None
    }

    fn play(&mut self, ticket: Ticket) -> Outcome {
        let start = Instant::now();
        match self.play_pair(&ticket) {
            Ok(Some((pair, openings))) if !self.was_disturbed(&ticket, Some(&pair), start) => {
                let test = ticket.test.order.test;
                *self.pool.0.tally.lock().entry(test).or_default() += pair.games.len();
                self.pool.0.outbox.push(v1::PlayedPair {
                    test_id: test.0,
                    lease_id: ticket.lease.0,
                    index: ticket.index,
                    pair: Some(v1::Pair {
                        openings,
                        ..pair.into()
                    }),
                    millis: start.elapsed().as_millis().try_into().unwrap_or(u32::MAX),
                });
            }
            Ok(None) => {}
            Err(failure) if !self.was_disturbed(&ticket, None, start) => {
                ticket.test.fate.failure.get_or_init(|| failure);
                self.pool.abort(&ticket.test);
                self.pool.0.failed.notify_one();
            }
            Ok(Some(_)) | Err(_) => {
                let (index, test) = (ticket.index, ticket.test.order.test);
                warn!("this worker was paused, so pair {index} of test {test} is thrown away");
                return Outcome::PlayAgain(ticket);
            }
        }
        Outcome::Done
    }

    /// The pair and the FENs of any openings that the engine made, unless it is aborted.
    fn play_pair(&mut self, ticket: &Ticket) -> Result<Option<(Pair, Vec<String>)>, Failure> {
        let test = &ticket.test;
        let setup = &test.order.setup;
        test.pins.check()?;
        let (openings, fens) = match test.openings(ticket.index) {
            Err(_) if test.is_aborted() => return Ok(None),
            other => other?,
        };
        let options = test.order.trial_options(ticket.trial());
        let options = options.ok_or_else(|| {
            failure::machine(
                "understand the batch",
                "its values do not match the tuned options",
            )
        })?;
        let limits = Sides::from_fn(|side| setup.engines[side].limit.scaled(ticket.time_scale));
        let runner = self.runner(ticket);
        runner.try_options(options);
        let mut play = |opening, white| {
            let game = runner.play_game(opening, white, limits, &test.fate.aborted);
            // An engine may have read a changed file in this game, or be restarted for the next.
            test.pins.check()?;
            match game {
                Ok(game) => Ok(Some(game)),
                Err(PlayError::Aborted) => Ok(None),
                Err(PlayError::Start { side, error }) => Err(failure::start(side, &error)),
            }
        };
        let Some(first) = play(&openings[0], Side::Dev)? else {
            return Ok(None);
        };
        let games = play(&openings[1], Side::Base)?.map(|second| [first, second]);
        Ok(games.map(|games| (Pair { games }, fens)))
    }

    fn runner(&mut self, ticket: &Ticket) -> &mut Runner {
        let is_stale = |engines: &mut Engines| !Arc::ptr_eq(&engines.test, &ticket.test);
        drop(self.engines.take_if(is_stale));
        let engines = self.engines.get_or_insert_with(|| {
            if self.pool.0.pin
                && let Err(error) = pin_current_thread(self.number, ticket.footprint.cores_per_game)
            {
                warn!("cannot pin game slot {}: {error}", self.number);
            }
            // On a clock, any delay in reading a move would be charged to its engine.
            os::set_patient(!ticket.test.order.setup.is_timed());
            Engines {
                runner: Runner::new(Arc::clone(&ticket.test.config)),
                test: Arc::clone(&ticket.test),
            }
        });
        &mut engines.runner
    }

    /// Whether a pause of the worker may have run down a clock or a time-out.
    fn was_disturbed(&self, ticket: &Ticket, pair: Option<&Pair>, start: Instant) -> bool {
        let is_clean = |pair: &Pair| !pair.games.iter().any(|game| game.ending.is_fault());
        if !ticket.test.order.setup.is_timed() && pair.is_some_and(is_clean) {
            return false;
        }
        let mut state = self.pool.0.state.lock();
        state.pauses.any_since(start, Instant::now())
    }
}
