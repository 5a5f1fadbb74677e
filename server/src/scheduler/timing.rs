//! Tests of speed. One worker of each model of processor times the benches, as its preparation.

use std::time::{Duration, Instant};

use elomill_model::{Severity, State, Timing};
use elomill_proto::{Measurement, TestId, WorkerId, v1};
use elomill_stats::Speedup;

use super::Scheduler;
use super::faults::machine_failure;
use super::live_test::LiveTest;

/// After the first figure, the wait for models of processor whose workers are busy with other work.
const WAIT_FOR_OTHER_MODELS: Duration = Duration::from_mins(5);

impl Scheduler {
    pub(super) fn take_times(&mut self, worker: WorkerId, id: TestId, times: &v1::BenchTimes) {
        let is_wanted =
            |it: &&mut LiveTest| it.is_open_to(worker) && it.spec().goal.speed_seconds().is_some();
        let test = self.tests.get_mut(&id).filter(is_wanted);
        let Some((test, online)) = test.zip(self.workers.get(&worker)) else {
            return self.cancel(worker, id);
        };
        let measurement = Measurement::from(times.measurement.unwrap_or_default());
        if let Some(failure) = test.wrong_bench(measurement) {
            return self.decline(worker, id, failure);
        }
        let rounds = times.base_nanos.iter().zip(&times.dev_nanos);
        let ratios: Vec<_> = rounds
            .map(|(&base, &dev)| base as f64 / dev as f64)
            .collect();
        let Some(speedup) = Speedup::of(&ratios) else {
            let message = "its system gives no processor times for the benches".to_owned();
            return self.decline(worker, id, machine_failure(message));
        };
        let machine = &online.record.machine;
        if test.progress.timings.iter().all(|it| it.cpu != machine.cpu) {
            test.progress.timings.push(Timing {
                cpu: machine.cpu.clone(),
                worker: machine.name.clone(),
                rounds: ratios.len() as u64,
                speedup_percent: speedup.percent,
                error95_percent: speedup.error95,
            });
        }
        test.progress.bench.get_or_insert(measurement);
        test.save_progress(&mut self.effects);
        test.dismiss(worker, &mut self.effects);
    }

    /// Ends a test that has a figure, once no other is being measured or can soon be.
    pub(super) fn end_if_timed(&mut self, id: TestId, now: Instant) {
        let test = self.tests.get(&id).filter(|it| it.is_active());
        let Some((test, speedup)) = test.and_then(|it| Some((it, it.progress.speedup()?))) else {
            return;
        };
        let awaited = self.usable_workers().find_map(|(&worker, online)| {
            let fit = test.eligibility(worker, &online.record, &self.policy);
            fit.is_ok().then(|| online.record.machine.cpu.clone())
        });
        let Some(test) = self.tests.get_mut(&id) else {
            return;
        };
        let has_waited = now - *test.first_timed.get_or_insert(now) >= WAIT_FOR_OTHER_MODELS;
        if !test.worker_states.is_empty() || (awaited.is_some() && !has_waited) {
            return;
        }
        if let Some(cpu) = awaited {
            let text = format!("there is no figure for {cpu}, whose workers had other work");
            test.log(Severity::Warning, text, &mut self.effects);
        }
        // On its own the test is a measurement. In a chain it is a gate.
        let is_slower = speedup.percent < 0.0 && speedup.is_beyond_layout();
        let state = match test.submitted.membership {
            Some(_) if is_slower => State::Failed,
            _ => State::Finished,
        };
        test.set_state(state, None, &mut self.effects);
    }
}

impl LiveTest {
    /// Whether this model of processor has a figure, or is being timed by another than `worker`.
    pub(super) fn has_timer_for(&self, cpu: &str, worker: WorkerId) -> bool {
        let is_at_work =
            |timer: &WorkerId| *timer != worker && self.worker_states.contains_key(timer);
        self.progress.timings.iter().any(|it| it.cpu == cpu)
            || self.timers.get(cpu).is_some_and(is_at_work)
    }
}
