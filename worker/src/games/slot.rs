//! The threads that play pair after pair.

use std::time::{Duration, Instant};
use std::{io, sync::Arc};

use elomill_arena::{
    Pair, PlayError, Runner, SearchReport, Side, Sides, confine_current_thread, pin_current_thread,
};
use elomill_proto::{Failure, v1};
use parking_lot::MutexGuard;
use tracing::warn;

use super::notes::Notes;
use super::pool::{Pool, State};
use crate::{failure, os, prepare::PreparedTest, threads::Threads};

type PairTask = super::queue::PairTask<Arc<PreparedTest>>;

/// Engines are kept for this long with nothing to play, in case another batch is on its way.
const ENGINE_LINGER: Duration = Duration::from_secs(3);

/// Starts a slot for each core and the watch for pauses, which all run until `pool` is closed.
pub fn start_threads(pool: &Arc<Pool>, threads: &Threads) -> io::Result<()> {
    let start_slot = |number| {
        let slot = Slot {
            pool: Arc::clone(pool),
            number,
            engines: None,
        };
        threads.spawn(&format!("slot {number}"), || slot.run())
    };
    let watched = Arc::clone(pool);
    (threads.spawn("pauses", move || watched.watch_for_pauses()))
        .and_then(|()| (0..pool.cores).try_for_each(start_slot))
        .inspect_err(|_| pool.close())
}

/// Plays one game at a time.
struct Slot {
    pool: Arc<Pool>,
    number: usize,
    engines: Option<Engines>,
}

/// A test's running engines.
struct Engines {
    runner: Runner,
    test: Arc<PreparedTest>,
    _awake: os::KeepAwake,
}

/// A pair with all that is reported of it.
struct Played {
    pair: Pair,
    notes: [Notes; 2],
    /// Those of any openings that the engine made.
    fens: Vec<String>,
}

impl From<Played> for v1::Pair {
    fn from(Played { pair, notes, fens }: Played) -> Self {
        let mut games =
            (notes.into_iter().zip(pair.games)).map(|(notes, game)| notes.added_to(game.into()));
        Self {
            dev_white: games.next(),
            dev_black: games.next(),
            openings: fens,
        }
    }
}

enum Outcome {
    /// The pair is in the outbox, or is no longer wanted.
    Done,
    PlayAgain(PairTask),
}

impl Slot {
    /// Plays until the pool is closed.
    fn run(mut self) {
        let pool = self.pool.clone();
        let mut state = pool.state.lock();
        while let Some(task) = self.next(&mut state) {
            pool.publish(&mut state);
            let start = Instant::now();
            let outcome = MutexGuard::unlocked(&mut state, || self.play(task));
            state.queue.finish(self.number);
            state.queue.pair_time = start.elapsed();
            if let Outcome::PlayAgain(task) = outcome {
                state.queue.push_front(task);
            }
            pool.publish(&mut state);
        }
    }

    /// Waits for a pair, and meanwhile shuts down engines that are no longer needed.
    fn next(&mut self, state: &mut MutexGuard<'_, State>) -> Option<PairTask> {
        let linger_until = Instant::now() + ENGINE_LINGER;
        while !state.closed {
            if let Some(task) = state.queue.start(self.number) {
                return Some(task);
            }
            match &self.engines {
                None => self.pool.work.wait(state),
                Some(engines) if engines.test.is_aborted() || Instant::now() >= linger_until => {
                    MutexGuard::unlocked(state, || self.engines = None);
                }
                Some(_) => drop(self.pool.work.wait_until(state, linger_until)),
            }
        }
        None
    }

    fn play(&mut self, task: PairTask) -> Outcome {
        let start = Instant::now();
        match self.play_pair(&task) {
            Ok(Some(played)) if !self.was_disturbed(&task, Some(&played.pair), start) => {
                let test = task.test.request.test;
                *self.pool.game_counts.lock().entry(test).or_default() += played.pair.games.len();
                self.pool.outbox.push(v1::PlayedPair {
                    test_id: test.0,
                    lease_id: task.lease.0,
                    index: task.index,
                    pair: Some(played.into()),
                    millis: start.elapsed().as_millis().try_into().unwrap_or(u32::MAX),
                });
            }
            Ok(None) => {}
            Err(failure) if !self.was_disturbed(&task, None, start) => {
                task.test.state.failure.get_or_init(|| failure);
                self.pool.abort(&task.test);
                self.pool.failed.notify_one();
            }
            Ok(Some(_)) | Err(_) => {
                let (index, test) = (task.index, task.test.request.test);
                warn!("this worker was paused, so pair {index} of test {test} is thrown away");
                return Outcome::PlayAgain(task);
            }
        }
        Outcome::Done
    }

    /// Gives nothing if the pair is aborted.
    fn play_pair(&mut self, task: &PairTask) -> Result<Option<Played>, Failure> {
        let test = &task.test;
        let (setup, settings) = (&test.request.setup, &test.request.settings);
        test.pins.check()?;
        let (openings, fens) = match test.openings(task.index) {
            Err(_) if test.is_aborted() => return Ok(None),
            other => other?,
        };
        let options = test.request.trial_options(task.trial());
        let options = options.ok_or_else(|| {
            failure::machine(
                "understand the batch",
                "its values do not match the tuned options",
            )
        })?;
        let limits = Sides::from_fn(|side| setup.engines[side].limit.scaled(task.time_scale));
        let runner = self.runner(task);
        runner.set_tuned_options(options);
        let mut play = |opening, white| {
            let mut notes = Notes::default();
            let observer: &mut dyn FnMut(SearchReport) = &mut |it| notes.add(settings, &it);
            let observer = settings.has_notes().then_some(observer);
            let game = runner.play_game(opening, white, limits, &test.state.aborted, observer);
            test.log.iter().try_for_each(|log| log.check())?;
            // Checked after each game, since an engine may read its files during one or restart.
            test.pins.check()?;
            match game {
                Ok(game) => Ok(Some((game, notes))),
                Err(PlayError::Aborted) => Ok(None),
                Err(PlayError::Start { side, error }) => Err(failure::start(side, &error)),
            }
        };
        let Some(first) = play(&openings[0], Side::Dev)? else {
            return Ok(None);
        };
        Ok(play(&openings[1], Side::Base)?.map(|second| Played {
            pair: Pair {
                games: [first.0, second.0],
            },
            notes: [first.1, second.1],
            fens,
        }))
    }

    fn runner(&mut self, task: &PairTask) -> &mut Runner {
        let is_stale = |engines: &mut Engines| !Arc::ptr_eq(&engines.test, &task.test);
        drop(self.engines.take_if(is_stale));
        let engines = self.engines.get_or_insert_with(|| {
            let place = if self.pool.pin {
                pin_current_thread
            } else {
                confine_current_thread
            };
            if let Err(error) = place(self.number, task.needs.cores_per_game) {
                warn!("cannot pin game slot {}: {error}", self.number);
            }
            // Not for timed games, where the delay in reading a move would count on the clock.
            elomill_arena::set_batch_scheduling(!task.test.request.setup.is_timed());
            Engines {
                runner: Runner::new(Arc::clone(&task.test.config)),
                test: Arc::clone(&task.test),
                _awake: os::KeepAwake::new(),
            }
        });
        &mut engines.runner
    }

    /// Whether a pause of the worker may have run down a clock or a time-out.
    fn was_disturbed(&self, task: &PairTask, pair: Option<&Pair>, start: Instant) -> bool {
        let is_clean = |pair: &Pair| !pair.games.iter().any(|game| game.ending.is_fault());
        if !task.test.request.setup.is_timed() && pair.is_some_and(is_clean) {
            return false;
        }
        let mut state = self.pool.state.lock();
        state.pauses.any_since(start, Instant::now())
    }
}
