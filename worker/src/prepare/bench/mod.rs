//! Running the engines' benches, for their node counts and this machine's speed.

mod cache;
mod figures;
mod timing;

use std::num::{NonZeroU32, NonZeroU64};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{io, sync::Arc, time::Duration};

use elomill_arena::{EngineCommand, Side, Sides};
use elomill_proto::{BenchPlan, Failure, FailureKind, Measurement, ScaleBy};
use tokio_util::sync::CancellationToken;

use super::budget::MemoryBudget;
use crate::launch::{Exit, Job, LogTail};
use crate::{failure, os};
pub use cache::BenchCache;
use cache::Shown;
use elomill_arena::in_parallel;
use figures::{Figures, is_search_info};

/// The limits of every bench. Unit tests use shorter ones.
pub const LIMITS: Limits = Limits {
    time: Duration::from_mins(2),
    sleep: Duration::from_secs(5),
};
/// After this many lines with no figure, the engine has no bench and is looping on its closed input.
const MAX_IDLE_LINES: usize = 20_000;

/// How long a bench may take.
#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// With no output and no processor time.
    pub sleep: Duration,
}

/// The benches of one test.
pub struct Benches<'a> {
    pub engines: &'a Sides<EngineCommand>,
    pub cancel: &'a CancellationToken,
    pub limits: Limits,
    /// Is told what each engine uses.
    pub memory: &'a MemoryBudget,
    pub scale_by: ScaleBy,
    pub skipped: Sides<bool>,
    /// Whether both sides are the same program, started in the same way.
    pub is_one_engine: bool,
    pub remembered: Option<BenchCache<'a>>,
}

impl Benches<'_> {
    /// Follows `plan`, on a machine whose games will use `cores` cores.
    pub fn measure(
        &self,
        plan: BenchPlan,
        cores: NonZeroU32,
        announce: impl Fn(&str),
    ) -> Result<Measurement, Failure> {
        if plan == BenchPlan::Skip {
            return Ok(Measurement::default());
        }
        let timed: &[Side] = match self.scale_by.sides() {
            _ if plan != BenchPlan::Speed => &[],
            _ if self.is_one_engine => &[Side::Base],
            sides => sides,
        };
        let mut figures = Sides::<Figures>::default();
        for side in Side::BOTH {
            if !(self.skipped[side] || (self.is_one_engine && side == Side::Dev)) {
                let copies = timed.contains(&side).then(|| self.memory.benches(cores));
                figures[side] = self.figures(side, copies, &announce)?;
            }
        }
        if self.is_one_engine {
            let peaks = &self.memory.peaks;
            peaks.dev.store(peaks.base.load(Relaxed), Relaxed);
            figures.dev = figures.base;
        }
        let speeds = timed
            .iter()
            .map(|&it| figures[it].nps.and_then(NonZeroU64::new));
        let speeds: Option<Vec<_>> = speeds.collect();
        Ok(Measurement {
            nodes: Sides::from_fn(|side| figures[side].nodes),
            nps: speeds.and_then(|speeds| speeds.into_iter().reduce(harmonic_mean)),
        })
    }

    /// A side's count, and its speed if so many `copies` are to measure that.
    fn figures(
        &self,
        side: Side,
        copies: Option<NonZeroU32>,
        announce: impl Fn(&str),
    ) -> Result<Figures, Failure> {
        let run = || {
            announce(&format!("benching {side}"));
            self.run_copies(side, copies.unwrap_or(NonZeroU32::MIN))
        };
        let shown = match &self.remembered {
            Some(remembered) => remembered.get(side, copies, self.cancel, run)?,
            None => run()?,
        };
        self.memory.peaks[side].store(shown.peak_bytes, Relaxed);
        if let [one, another, ..] = shown.counts[..] {
            let [one, another] = [one, another]
                .map(|nodes| nodes.map_or_else(|| "no".to_owned(), |nodes| nodes.to_string()));
            let detail = format!(
                "has a bench that is not deterministic: one run searched {one} nodes and another \
                 {another}.\nLook for uninitialised memory, a clock or threads in its search. If \
                 it is meant to vary, give --{side}-skip-bench. The worker remembers this of the engine \
                 until `benches` in its data folder is removed."
            );
            return Err(failure::engine(FailureKind::Bench, side, detail));
        }
        let nodes = shown.counts.first().copied().flatten();
        Ok(Figures {
            nodes,
            nps: shown.nps,
        })
    }

    /// What copies that run at once show, and their mean speed.
    fn run_copies(&self, side: Side, copies: NonZeroU32) -> Result<Shown, Failure> {
        let runs = in_parallel(0..copies.get(), |copy| {
            self.run_timed(side, copy == 0).map(|(figures, _)| figures)
        });
        let runs = runs.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut counts: Vec<_> = runs.iter().map(|run| run.nodes).collect();
        counts.dedup();
        let total: Option<u128> = runs.iter().map(|run| run.nps.map(u128::from)).sum();
        let nps = total.and_then(|total| (total / u128::from(copies.get())).try_into().ok());
        let peak_bytes = self.memory.peaks[side].load(Relaxed);
        Ok(Shown {
            counts,
            peak_bytes,
            nps,
        })
    }

    /// One run's figures, which are none if the engine has no bench, and its processor time. Watching
    /// memory takes time, so only one of several copies does that.
    fn run_timed(&self, side: Side, watches_memory: bool) -> Result<(Figures, Duration), Failure> {
        let engine = &self.engines[side];
        let mut output = Output::default();
        let peak = watches_memory.then(Arc::<AtomicU64>::default);
        let exit = self.job(engine).and_then(|mut job| {
            job.peak_memory.clone_from(&peak);
            job.run_timed(self.cancel, |_, line| output.read(line))
        });
        // An engine with no bench may have quit before it loaded its network.
        if let Some(peak) = peak.filter(|_| output.has_begun) {
            self.memory.peaks[side].store(peak.load(Relaxed).max(1), Relaxed);
        }
        let (exit, time) = exit.map_err(|error| unrunnable(side, &engine.program, &error))?;
        output
            .judge(exit)
            .map(|figures| (figures, time))
            .ok_or_else(|| {
                let detail = format!(
                    "failed its bench, which {exit}. {}\n\
                 Run the engine with the argument `bench`, and fix what goes wrong.",
                    output.log
                );
                failure::engine(FailureKind::Bench, side, detail)
            })
    }

    fn job(&self, engine: &EngineCommand) -> io::Result<Job> {
        let mut job = Job::of_engine(engine, self.limits.time)?;
        job.command.arg("bench");
        Ok(job.with_sleep_limit(self.limits.sleep))
    }
}

/// The speed that gives the mean of the two factors by which these would scale a clock.
fn harmonic_mean(a: NonZeroU64, b: NonZeroU64) -> NonZeroU64 {
    let [wide_a, wide_b] = [a, b].map(|it| u128::from(it.get()));
    let mean = (wide_a * wide_b).saturating_mul(2) / (wide_a + wide_b);
    mean.try_into().ok().and_then(NonZeroU64::new).unwrap_or(a)
}

fn unrunnable(side: Side, program: &Path, error: &io::Error) -> Failure {
    let program = program.display();
    let detail = format!(
        "did not start: cannot run {program}: {error}\n\
         Check that it exists, may be executed, and is made for this machine."
    );
    failure::engine(FailureKind::Start, side, detail)
}

/// What a bench has written so far.
#[derive(Default)]
struct Output {
    /// The latest figures from lines that are not a search's, and from those that are.
    summary: Figures,
    search: Figures,
    log: LogTail,
    lines: usize,
    /// Whether anything shows that the engine has a bench.
    has_begun: bool,
    /// Whether the last line could be a bench's summary.
    ends_in_summary: bool,
}

impl Output {
    fn read(&mut self, line: &str) -> ControlFlow<()> {
        let figures = Figures::of_line(line);
        let has_figure = figures != Figures::default();
        let is_search = is_search_info(line);
        if is_search {
            self.search = self.search.updated_by(figures);
        } else {
            self.summary = self.summary.updated_by(figures);
        }
        self.has_begun |= has_figure || is_search;
        self.ends_in_summary = has_figure && !is_search;
        self.log.push(line);
        self.lines += 1;
        if !self.has_begun && self.lines > MAX_IDLE_LINES {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    /// The figures that count, or `None` if the bench failed.
    fn judge(&self, exit: Exit) -> Option<Figures> {
        let is_sound = match exit {
            // Many a .NET engine with no bench aborts on reading null from its closed input.
            _ if !self.has_begun && self.log.mentions("System.NullReferenceException") => true,
            Exit::Status(status) if os::died_of_signal(status) => false,
            // Some engines return a status other than 0 from a bench that went well.
            Exit::Status(status) => status.success() || self.ends_in_summary || !self.has_begun,
            Exit::TimedOut(_) | Exit::Asleep(_) | Exit::Stopped => !self.has_begun,
        };
        let figures = Some(self.search.updated_by(self.summary));
        let figures = figures.filter(|figures| figures.nodes.is_some());
        is_sound.then(|| figures.unwrap_or_default())
    }
}

// They run shell scripts.
#[cfg(all(test, unix))]
mod tests;
