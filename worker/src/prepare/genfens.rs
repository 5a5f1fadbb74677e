//! Openings from an engine's own `genfens` command.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use elomill_arena::{Book, EngineCommand, Opening, Side, stable_hash};
use elomill_proto::{Failure, FailureKind, Openings, Setup};
use parking_lot::Mutex;
use tempfile::NamedTempFile;
use tokio_util::sync::CancellationToken;

use crate::failure;
use crate::launch::{Job, LogTail};

/// One run of the command serves this many pairs. Its seed follows from their indices, so a pair
/// has the same openings on every worker.
const PAIRS_PER_RUN: u8 = 32;
const OPENINGS_PER_RUN: usize = 2 * PAIRS_PER_RUN as usize;
/// Extra openings, because the engine may give positions in which the game is already over.
const SPARE_OPENINGS: usize = 8;
const RUNS_KEPT: usize = 64;
const TIME_LIMIT: Duration = Duration::from_mins(5);
const SLEEP_LIMIT: Duration = Duration::from_secs(10);
/// Seeds stay below this, since some engines read them as signed 32-bit numbers.
const SEED_BOUND: u64 = 1 << 31;

type Outcome = Result<Arc<[Opening]>, Failure>;
type Run = Arc<OnceLock<Outcome>>;

/// What a run of the command needs from its test.
pub struct Genfens<'a> {
    pub setup: &'a Setup,
    pub engine: &'a EngineCommand,
    pub book: &'a Book,
    pub cancel: &'a CancellationToken,
}

/// The latest runs, by their numbers. Slots that need the same one wait for the first of them.
#[derive(Default)]
pub struct GenfensCache(Mutex<VecDeque<(u64, Run)>>);

impl GenfensCache {
    pub fn openings(&self, test: &Genfens, pair: u64) -> Result<[Opening; 2], Failure> {
        let number = pair / u64::from(PAIRS_PER_RUN);
        let place = pair % u64::from(PAIRS_PER_RUN);
        let openings = self.of_run(number, || generate(test, number))?;
        let first = 2 * usize::try_from(place).unwrap_or_default();
        Ok([first, first + 1].map(|game| openings[game].clone()))
    }

    /// A failure is not cached, because a pair that failed during a pause of the worker is retried.
    fn of_run(&self, number: u64, generate: impl FnOnce() -> Outcome) -> Outcome {
        let run = self.run(number);
        let outcome = run.get_or_init(generate).clone();
        outcome.inspect_err(|_| self.0.lock().retain(|(_, kept)| !Arc::ptr_eq(kept, &run)))
    }

    fn run(&self, number: u64) -> Run {
        let mut runs = self.0.lock();
        if let Some((_, run)) = runs.iter().find(|(known, _)| *known == number) {
            return Arc::clone(run);
        }
        let run = Run::default();
        runs.push_front((number, Arc::clone(&run)));
        runs.truncate(RUNS_KEPT);
        run
    }
}

/// Exactly [`OPENINGS_PER_RUN`] openings.
fn generate(test: &Genfens, run: u64) -> Outcome {
    let unable = |error| failure::machine("run genfens", error);
    let (job, _book) = job(test, run).map_err(unable)?;
    let command = job.command_line();
    let (mut openings, mut log) = (Vec::new(), LogTail::default());
    let read = |_, line: &str| {
        log.push(line);
        let fen = line.trim().strip_prefix("info string genfens ");
        let variant = test.setup.rules.variant;
        openings.extend(fen.and_then(|fen| Opening::from_fen(fen, variant).ok()));
        if openings.len() < OPENINGS_PER_RUN {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let exit = job.run(test.cancel, read).map_err(unable)?;
    if openings.len() < OPENINGS_PER_RUN {
        let detail = format!(
            "gave {} playable openings where {OPENINGS_PER_RUN} were needed: `{command}` {exit}.\n{log}\n\
             It must print lines of `info string genfens FEN`. If it has no such command, leave out \
             --genfens, and openings come from a book with random moves.",
            openings.len()
        );
        return Err(failure::engine(FailureKind::Option, Side::Dev, detail));
    }
    openings.truncate(OPENINGS_PER_RUN);
    Ok(openings.into())
}

/// The command for a run, and the file of the book's openings that it reads.
fn job(test: &Genfens, run: u64) -> io::Result<(Job, Option<NamedTempFile>)> {
    let (setup, engine) = (test.setup, test.engine);
    let Openings::Genfens {
        from_book,
        arguments,
    } = &setup.openings
    else {
        return Err(io::Error::other(
            "the test takes its openings from the book",
        ));
    };
    let mut job = Job::of_engine(engine, TIME_LIMIT)?.with_sleep_limit(SLEEP_LIMIT);
    // A confined engine can read only its own folder, so the book goes there. Its name is given
    // relative to that folder, because spaces in the path would split the command's argument.
    let own_folder = job
        .command
        .get_current_dir()
        .filter(|_| engine.confinement.is_some());
    let count = OPENINGS_PER_RUN + SPARE_OPENINGS;
    let (mut book, mut book_name) = (None, "None".to_owned());
    if *from_book {
        let folder = own_folder.map_or_else(std::env::temp_dir, ToOwned::to_owned);
        let mut file = NamedTempFile::with_suffix_in(".epd", folder)?;
        for index in (run * count as u64..).take(count) {
            let opening = test
                .book
                .opening(setup.seed, index)
                .map_err(io::Error::other)?;
            writeln!(file, "{}", opening.fen())?;
        }
        let relative = own_folder.and_then(|folder| file.path().strip_prefix(folder).ok());
        book_name = relative.unwrap_or(file.path()).display().to_string();
        book = Some(file);
    }
    let seed = stable_hash(setup.seed, 0).wrapping_add(run) % SEED_BOUND;
    let command = format!("genfens {count} seed {seed} book {book_name} {arguments}");
    job.command.args([command.trim_end(), "quit"]);
    Ok((job, book))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_made_again_after_a_failure_but_not_after_a_success() {
        let genfens = GenfensCache::default();
        let fail = || Err(failure::machine("run genfens", "it was paused"));
        assert!(genfens.of_run(7, fail).is_err());
        assert!(genfens.of_run(7, || Ok([].into())).is_ok());
        assert!(genfens.of_run(7, fail).is_ok());
    }
}
