//! Letting a worker into a test, or deciding whether its failure is the machine's or the test's.

use std::num::NonZeroU32;

use elomill_arena::{Side, Sides};
use elomill_model::{FrozenSpec, SeriesKind, Severity};
use elomill_proto::{
    BenchPlan, Capability, Failure, FailureKind, Measurement, ScaleBy, TestId, WorkerId, v1,
};

use super::capacity::games_at_once;
use super::live_test::{LiveTest, WorkerState};
use super::pace::{Pace, time_scale};
use super::results::Results;
use super::{Effects, Scheduler};

/// A worker may forget a test once it has prepared this many others since. Were it sent round more tests
/// than that before it played any, it would prepare them over and over.
const TESTS_KEPT_BY_WORKERS: usize = 16;

/// What a worker reports of a test that it was told to prepare.
pub(crate) enum Preparation {
    /// It has begun this step, and has these warnings about the engines.
    Step(String, Vec<String>),
    /// With the games that it will play at once, if it has said.
    Ready(Measurement, Option<NonZeroU32>),
    /// Those of the engine of a tune that has asked for them.
    Options(v1::SpinOptions),
    /// Those of a test of speed.
    Times(v1::BenchTimes),
    Failed(Failure),
}

impl Scheduler {
    /// A worker whose token was never given the test can neither join nor fail it.
    pub fn note_preparation(&mut self, worker: WorkerId, id: TestId, status: Preparation) {
        match status {
            Preparation::Step(step, warnings) => {
                self.note_step(worker, id, step);
                self.note_warnings(worker, id, warnings);
            }
            _ if !self.is_granted(worker, id) => self.cancel(worker, id),
            Preparation::Ready(measurement, games) => {
                self.ready(worker, id, measurement);
                let state = self
                    .tests
                    .get_mut(&id)
                    .and_then(|it| it.worker_states.get_mut(&worker));
                if let (Some(WorkerState::Ready(pace)), Some(games)) = (state, games) {
                    pace.games_at_once = pace.games_at_once.min(games);
                }
            }
            Preparation::Options(spins) => self.take_parameters(worker, id, spins),
            Preparation::Times(times) => self.take_times(worker, id, &times),
            Preparation::Failed(failure) => self.decline(worker, id, failure),
        }
    }

    pub fn note_step(&mut self, worker: WorkerId, id: TestId, text: String) {
        if let Some(test) = self.tests.get_mut(&id)
            && let Some(WorkerState::Preparing { step }) = test.worker_states.get_mut(&worker)
        {
            *step = text;
        }
    }

    /// Logs what a worker has to say of how the engines start. Once a worker has become ready, the
    /// others would only repeat it.
    fn note_warnings(&mut self, worker: WorkerId, id: TestId, warnings: Vec<String>) {
        if let Some(test) = self.tests.get(&id)
            && test.progress.bench.is_none()
            && test.worker_states.contains_key(&worker)
        {
            for text in warnings {
                test.log(Severity::Warning, text, &mut self.effects);
            }
        }
    }

    /// The first list gives a tune its parameters. The worker then prepares the test with those.
    fn take_parameters(&mut self, worker: WorkerId, id: TestId, spins: v1::SpinOptions) {
        let Some(test) = self.tests.get_mut(&id).filter(|it| it.is_open_to(worker)) else {
            return self.cancel(worker, id);
        };
        test.worker_states.remove(&worker);
        if test.submitted.spec.frozen.auto_parameters.is_none() {
            return;
        }
        match test.submitted.spec.with_parameters(spins) {
            Ok((spec, news)) => {
                test.results = Results::new(&spec, test.submitted.openings, 0);
                test.submitted.spec = spec.into();
                test.log(Severity::Info, news, &mut self.effects);
                test.save_spec(&mut self.effects);
                test.save_progress(&mut self.effects);
            }
            Err(message) => {
                let failure = Failure {
                    kind: FailureKind::Option,
                    side: Some(Side::Dev),
                    message,
                };
                test.fail(failure, &mut self.effects);
            }
        }
    }

    /// A worker has built the test. It may play if its benches are the expected ones.
    pub fn ready(&mut self, worker: WorkerId, id: TestId, measurement: Measurement) {
        let (who, series_nps) = (self.describe(worker), self.speed_in_series(id));
        let held = self
            .tests
            .values()
            .filter(|it| it.worker_states.contains_key(&worker));
        let is_owed_batch = held.count() >= TESTS_KEPT_BY_WORKERS;
        let online = self.workers.get(&worker);
        let test = self.tests.get_mut(&id).filter(|it| it.is_open_to(worker));
        let test = test.filter(|it| {
            let spec = &it.submitted.spec;
            spec.frozen.auto_parameters.is_none() && spec.goal.speed_seconds().is_none()
        });
        let fitting = test.zip(online).and_then(|(test, online)| {
            let games_at_once = games_at_once(&test.submitted.spec, &online.record).ok()?;
            Some((test, &online.record.peer, games_at_once))
        });
        let Some((test, peer, games_at_once)) = fitting else {
            return self.cancel(worker, id);
        };
        if let Some(failure) = test.wrong_bench(measurement) {
            return self.decline(worker, id, failure);
        }
        if test.progress.bench.is_none() {
            let nps = series_nps.or(measurement.nps);
            test.adopt_reference(Measurement { nps, ..measurement }, &mut self.effects);
        }
        // An old worker does not run an engine beside its source files. Whether the engine needs
        // them is unknown, so the worker may play and the test gets a warning.
        if !peer.has(Capability::SourceFiles) && test.spec().has_builds() {
            if test.results.contribution(worker).is_none() {
                let text = format!("{who} runs the older Elomill {}", peer.version);
                test.log(Severity::Warning, text, &mut self.effects);
            }
            test.results.caveats.has_old_worker = true;
            test.save_progress(&mut self.effects);
        }
        let first_nps = test.progress.bench.and_then(|bench| bench.nps);
        let reference = test.spec().reference_nps.or(first_nps);
        let is_scaled = !test.submitted.spec.frozen.unscaled_clocks;
        let scale = time_scale(reference.filter(|_| is_scaled), measurement.nps);
        let pace = Pace {
            is_owed_batch,
            ..Pace::new(&test.spec().setup, games_at_once, scale)
        };
        test.worker_states.insert(worker, WorkerState::Ready(pace));
        test.results.contribution_mut(worker).nps = measurement.nps;
    }

    /// A worker cannot play the test, and leaves it. The test fails only if other workers fail
    /// alike, or none is left to try.
    pub fn decline(&mut self, worker: WorkerId, id: TestId, mut failure: Failure) {
        let who = self.describe(worker);
        let test = self.tests.get_mut(&id);
        let Some(test) = test.filter(|test| test.is_open_to(worker)) else {
            return;
        };
        failure.message = format!("on {who}: {}", failure.message);
        let left = format!("a worker left the test {}", failure.message);
        test.failures.push((worker, failure));
        test.dismiss(worker, &mut self.effects);

        // An engine that fails on one system may well work on another.
        let failed = test
            .failures
            .iter()
            .filter_map(|(id, _)| self.workers.get(id));
        let failed: Vec<_> = failed.map(|it| &it.record.machine.platform).collect();
        let has_other_system = self.workers.iter().any(|(&id, online)| {
            !failed.contains(&&online.record.machine.platform)
                && !self.blocked.contains(&id)
                && !test.blocks(id)
                && games_at_once(&test.submitted.spec, &online.record).is_ok()
        });
        if !has_other_system {
            test.fail_if_confirmed(&mut self.effects);
        }
        self.end_series_if_bad_option(id);
        self.fail_if_no_worker_left(id);
        if let Some(test) = self.tests.get(&id).filter(|test| test.is_active()) {
            test.log(Severity::Warning, left, &mut self.effects);
            self.wake_idle_workers();
        }
    }

    /// Ends the test if a worker has failed and no other could try.
    pub(super) fn fail_if_no_worker_left(&mut self, id: TestId) {
        let Some(test) = self.tests.get_mut(&id).filter(|test| test.is_active()) else {
            return;
        };
        let Some((_, latest)) = test.failures.last() else {
            return;
        };
        // A test of speed that has a figure ends with that.
        if test.progress.speedup().is_some() {
            return;
        }
        let could_try = self.workers.iter().any(|(&worker, online)| {
            !test.blocks(worker)
                && !self.blocked.contains(&worker)
                && games_at_once(&test.submitted.spec, &online.record).is_ok()
        });
        let has_others = || {
            test.leases
                .holders()
                .chain(test.proven_workers())
                .next()
                .is_some()
        };
        let may_return = || !self.policy.followed_only && has_others();
        if !could_try && !may_return() {
            test.fail(latest.clone(), &mut self.effects);
            self.end_series_if_bad_option(id);
        }
    }
}

/// What a worker is to measure before it plays.
pub(super) fn bench_plan(spec: &FrozenSpec) -> BenchPlan {
    let is_local = |side: Side| {
        spec.setup.engines[side]
            .program
            .local_executable()
            .is_some()
    };
    let one_machine = Side::BOTH.into_iter().all(is_local);
    let stated = spec.origins.dev.bench.or(spec.origins.base.bench).is_some();
    if spec.goal.speed_seconds().is_some() {
        BenchPlan::Count
    } else if one_machine && !stated && spec.reference_nps.is_none() {
        // Only one machine plays and no figure is stated, so a bench would verify nothing.
        BenchPlan::Skip
    } else if spec.setup.is_timed() && !spec.frozen.unscaled_clocks {
        BenchPlan::Speed
    } else {
        BenchPlan::Count
    }
}

impl LiveTest {
    /// Ends the test if a second worker has just failed in the same way, and they are not
    /// outnumbered by those that are on the test or have played it.
    fn fail_if_confirmed(&mut self, effects: &mut Effects) {
        let Some((_, latest)) = self.failures.last() else {
            return;
        };
        let same = |other: &Failure| (other.kind, other.side) == (latest.kind, latest.side);
        let agreeing = self
            .failures
            .iter()
            .filter(|(_, other)| same(other))
            .count();
        let absent = self
            .proven_workers()
            .filter(|worker| !self.worker_states.contains_key(worker));
        let others = self.worker_states.len() + absent.count();
        let is_timed = self.progress.speedup().is_some();
        if !is_timed && latest.kind != FailureKind::Machine && agreeing >= others.max(2) {
            self.fail(latest.clone(), effects);
        }
    }

    /// The workers that have not failed, and have shown that the test can be played.
    fn proven_workers(&self) -> impl Iterator<Item = WorkerId> {
        self.results.contributions().filter_map(|(worker, own)| {
            let sound = own.tally.games() > 2 * own.tally.faults();
            (sound && !self.blocks(worker)).then_some(worker)
        })
    }

    pub(super) fn wrong_bench(&self, measurement: Measurement) -> Option<Failure> {
        (Side::BOTH.into_iter()).find_map(|side| self.wrong_bench_of(side, measurement))
    }

    /// Whether it tests a change of code that, by the benches, may alter nothing but speed.
    fn may_be_speedup(&self, nodes: Sides<Option<u64>>) -> bool {
        let Sides { dev, base } = &self.spec().setup.engines;
        (self.submitted.membership).is_none_or(|it| it.kind == SeriesKind::Chain && it.place == 0)
            && nodes.dev.is_some_and(|it| it > 0 && nodes.base == Some(it))
            && dev.program != base.program
            && (dev.limit, &dev.options) == (base.limit, &base.options)
    }

    fn wrong_bench_of(&self, side: Side, measurement: Measurement) -> Option<Failure> {
        let found = measurement.nodes[side];
        let nodes =
            |count: Option<u64>| count.map_or("no node count".to_owned(), |n| format!("{n} nodes"));
        let message = match (self.spec().origins[side].bench, self.progress.bench) {
            (Some(stated), _) if found != Some(stated) => {
                let remedy = match found {
                    Some(n) => format!("`Bench: {n}` in the commit message, or --{side}-bench {n}"),
                    None => format!("--{side}-bench off"),
                };
                format!(
                    "{side}'s bench gave {}, but {stated} were expected. If the engine is right, \
                     start a new test with {remedy}",
                    nodes(found)
                )
            }
            (None, Some(first)) if found != first.nodes[side] => format!(
                "{side}'s bench gave {}, but {} on the first worker. The search must not depend on \
                 the machine, the compiler or the clock. If it is meant to, give --{side}-skip-bench",
                nodes(found),
                nodes(first.nodes[side])
            ),
            _ => return None,
        };
        Some(Failure {
            kind: FailureKind::Bench,
            side: Some(side),
            message,
        })
    }

    fn adopt_reference(&mut self, measurement: Measurement, effects: &mut Effects) {
        self.progress.bench = Some(measurement);
        self.save_progress(effects);
        let plan = bench_plan(&self.submitted.spec);
        if plan == BenchPlan::Skip {
            return;
        }
        let sides = if self.spec().goal.compares() {
            &Side::BOTH[..]
        } else {
            &[Side::Dev]
        };
        let frozen = &self.submitted.spec.frozen;
        for &side in sides.iter().filter(|&&it| !frozen.launches[it].skip_bench) {
            let (severity, text) = match (measurement.nodes[side], self.spec().origins[side].bench)
            {
                (Some(nodes), Some(_)) => (
                    Severity::Info,
                    format!("{side}'s bench is {nodes}, as expected"),
                ),
                (Some(nodes), None) => (Severity::Info, format!("{side}'s bench is {nodes}")),
                (None, _) => (
                    Severity::Warning,
                    format!(
                        "{side} has no bench, so its build is not verified; --{side}-skip-bench saves the search for one"
                    ),
                ),
            };
            self.log(severity, text, effects);
        }
        if self.may_be_speedup(measurement.nodes) {
            let text = "the benches are equal. If the change only alters speed, `elomill speed` \
                        measures that in two minutes, and with no games";
            self.log(Severity::Info, text.to_owned(), effects);
        }
        if plan == BenchPlan::Speed && measurement.nps.is_none() {
            let whose = match frozen.settings().scale_by {
                ScaleBy::Both => "dev's or base's".to_owned(),
                side => format!("{side}'s"),
            };
            let text =
                format!("{whose} bench gives no speed, so clocks are not scaled to each machine");
            self.log(Severity::Warning, text, effects);
        }
    }
}
