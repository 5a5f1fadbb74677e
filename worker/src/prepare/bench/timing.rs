//! Timing dev's bench against base's.
//!
//! In a round both run at once on one core, so whatever slows the machine slows both, and their
//! processor times are compared. The engines' own figures would be of no use, as they go by the clock.

use std::num::NonZeroU32;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};
use std::{fs::File, io};

use elomill_arena::{Side, Sides, pin_current_thread};
use elomill_proto::{Failure, FailureKind, Measurement, v1};
use tracing::debug;

use super::{Benches, unrunnable};
use crate::launch::{Exit, Job};
use crate::{failure, os};
use elomill_arena::in_parallel;

/// Fewer would give a very wide interval, and more would not fit in a message.
const ROUNDS: std::ops::Range<usize> = 6..50_000;
const NEWS_INTERVAL: Duration = Duration::from_secs(10);

impl Benches<'_> {
    /// Runs rounds for about `length`, each on so many `cores`. `measurement` has the node counts.
    pub fn time(
        &self,
        measurement: Measurement,
        cores: NonZeroU32,
        length: Duration,
        announce: impl Fn(&str),
    ) -> Result<v1::BenchTimes, Failure> {
        let nodes = equal_nodes(measurement.nodes)?;
        announce("timing the benches");
        let (start, mut news_at, mut rounds) = (Instant::now(), NEWS_INTERVAL, Vec::new());
        // The side that goes first changes, in case that is an advantage.
        for first in Side::BOTH.into_iter().cycle().take(ROUNDS.end) {
            if let Err(error) = self.reload(first) {
                debug!("cannot reload the executables: {error}");
            }
            // The cores share the executables, so together they make one observation.
            let times = in_parallel(0..cores.get() as usize, |core| {
                self.round(core, first, nodes)
            });
            let times = times.into_iter().collect::<Result<Vec<_>, _>>()?;
            rounds.push(Sides::from_fn(|side| times.iter().map(|it| it[side]).sum()));
            let left = length.saturating_sub(start.elapsed());
            if left.is_zero() && rounds.len() >= ROUNDS.start {
                break;
            } else if start.elapsed() >= news_at {
                news_at = start.elapsed() + NEWS_INTERVAL;
                let (rounds, left) = (rounds.len(), left.as_secs());
                announce(&format!(
                    "timing the benches (round {rounds}, {left} s left)"
                ));
            }
        }
        let nanos = |time: Duration| time.as_nanos().try_into().unwrap_or(u64::MAX);
        let rounds = rounds.into_iter();
        let (dev_nanos, base_nanos) = rounds.map(|it| (nanos(it.dev), nanos(it.base))).unzip();
        Ok(v1::BenchTimes {
            measurement: Some(measurement.into()),
            dev_nanos,
            base_nanos,
        })
    }

    /// Where its file lies in memory makes an engine faster or slower by up to a percent. Placed
    /// anew in each round, that is noise, which the interval covers. Both are dropped before either
    /// is read, or each would get its own pages back.
    fn reload(&self, first: Side) -> io::Result<()> {
        let program = |side: Side| &self.engines[side].program;
        (Side::BOTH.into_iter()).try_for_each(|side| os::drop_from_page_cache(program(side)))?;
        for side in [first, first.other()] {
            io::copy(&mut File::open(program(side))?, &mut io::sink())?;
        }
        Ok(())
    }

    /// The time of each side's search, without that of its start, which no game pays for.
    fn round(&self, core: usize, first: Side, nodes: u64) -> Result<Sides<Duration>, Failure> {
        let starts = side_by_side(core, first, |side| self.time_start(side))?;
        let totals = side_by_side(core, first, |side| match self.run_timed(side, false)? {
            (figures, time) if figures.nodes == Some(nodes) => Ok(time),
            _ => {
                let detail = format!("has a bench that does not search {nodes} nodes every time");
                Err(failure::engine(FailureKind::Bench, side, detail))
            }
        })?;
        // A bench that is over at once leaves only noise, which must stay above zero.
        let search = |side| {
            totals[side]
                .saturating_sub(starts[side])
                .max(totals[side] / 100)
        };
        Ok(Sides::from_fn(search))
    }

    fn time_start(&self, side: Side) -> Result<Duration, Failure> {
        let engine = &self.engines[side];
        let ended = Job::of_engine(engine, self.limits.time).and_then(|mut job| {
            job.input = Some("quit\n");
            let job = job.with_sleep_limit(self.limits.sleep);
            job.run_timed(self.cancel, |_, _| ControlFlow::Continue(()))
        });
        match ended.map_err(|error| unrunnable(side, &engine.program, &error))? {
            (Exit::Status(_), time) => Ok(time),
            (exit, _) => {
                let detail = format!("was sent `quit` to time its start, and {exit}");
                Err(failure::engine(FailureKind::Start, side, detail))
            }
        }
    }
}

fn equal_nodes(nodes: Sides<Option<u64>>) -> Result<u64, Failure> {
    let (side, detail) = match (nodes.dev, nodes.base) {
        (Some(dev), Some(base)) if dev == base => return Ok(dev),
        (Some(dev), Some(base)) => (
            Side::Dev,
            format!(
                "searches {dev} nodes in its bench and base {base}, so the change alters more than \
                 speed.\nTest it with `elomill test`."
            ),
        ),
        (dev, _) => (
            dev.map_or(Side::Dev, |_| Side::Base),
            "has no bench to time.\nGive it one, or use `elomill test`.".to_owned(),
        ),
    };
    Err(failure::engine(FailureKind::Bench, side, detail))
}

fn side_by_side(
    core: usize,
    first: Side,
    run: impl Fn(Side) -> Result<Duration, Failure> + Sync,
) -> Result<Sides<Duration>, Failure> {
    let times = in_parallel([first, first.other()], |side| {
        // Unpinned, the rounds only scatter more, which their interval shows.
        if let Err(error) = pin_current_thread(core, 1) {
            debug!("cannot pin a bench: {error}");
        }
        run(side)
    });
    Sides::try_from_fn(|side| times[usize::from(side != first)].clone())
}
