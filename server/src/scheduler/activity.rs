//! Saying what is going on, and why nothing is.

use std::time::Instant;

use elomill_model::{Activity, OnlineWorker};
use elomill_proto::{TestId, WorkerId};

use super::capacity::games_at_once;
use super::eligibility::Ineligible;
use super::live_test::{LiveTest, WorkerState};
use super::state::{ConnectedWorker, Scheduler};

/// The size of the fleet and of the queue.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Load {
    pub workers: usize,
    pub idle_workers: usize,
    pub cores: u64,
    pub active_tests: usize,
    /// Active tests that nobody is building or playing.
    pub waiting_tests: usize,
    pub leased_pairs: u64,
}

impl Scheduler {
    pub fn activity(&self, id: TestId, now: Instant) -> Activity {
        let Some(test) = self.tests.get(&id).filter(|test| test.is_active()) else {
            return Activity::default();
        };
        let cores_per_game = u64::from(test.spec().setup.cores_per_game().get());
        let mut activity = Activity::default();
        activity.waiting_pairs = test.results.waiting() as u64;
        for worker in test.leases.holders() {
            let fitting =
                |it: &ConnectedWorker| games_at_once(&test.submitted.spec, &it.record).ok();
            let Some(fitting) = self.workers.get(&worker).and_then(fitting) else {
                continue;
            };
            let games = test.pace(worker).map_or(fitting, |pace| pace.games_at_once);
            activity.workers += 1;
            activity.cores += u64::from(games.get()) * cores_per_game;
        }
        if activity.workers == 0 {
            activity.waiting = Some(self.why_waiting(test));
            if test.spec().goal.speed_seconds().is_some() {
                activity.workers = test.preparing().count() as u64;
            }
        } else {
            activity.games_per_second = 2.0 * test.pairs_per_second(now);
        }
        activity
    }

    pub(super) fn online_worker(&self, id: WorkerId, online: &ConnectedWorker) -> OnlineWorker {
        let status = self.status_of(id).unwrap_or_else(|| match &online.idle {
            Some(reason) => format!("idle: {reason}"),
            None => "between batches".to_owned(),
        });
        let record = &online.record;
        OnlineWorker::new(id, &record.owner, &record.machine, &record.peer, status)
    }

    pub fn online_workers(&self) -> Vec<OnlineWorker> {
        let describe = |(&id, online)| self.online_worker(id, online);
        let mut workers: Vec<_> = self.workers.iter().map(describe).collect();
        workers.sort_by_key(|worker| worker.id);
        workers
    }

    pub fn load_figures(&self) -> Load {
        let active = || self.tests.values().filter(|test| test.is_active());
        let machines = self.workers.values().map(|online| &online.record.machine);
        Load {
            workers: self.workers.len(),
            idle_workers: self.workers.values().flat_map(|it| &it.idle).count(),
            cores: machines.map(|machine| u64::from(machine.cores.get())).sum(),
            active_tests: active().count(),
            waiting_tests: active().filter(|test| !test.has_workers()).count(),
            leased_pairs: active().map(|test| test.leases.outstanding()).sum(),
        }
    }

    fn status_of(&self, worker: WorkerId) -> Option<String> {
        self.tests
            .iter()
            .find_map(|(id, test)| match test.worker_states.get(&worker)? {
                WorkerState::Preparing { step } => Some(format!("{step} for test {id}")),
                WorkerState::Ready(_) | WorkerState::Rejoined => test
                    .leases
                    .is_holder(worker)
                    .then(|| format!("playing test {id}")),
            })
    }

    fn why_waiting(&self, test: &LiveTest) -> String {
        if test.progress.awaits_approval {
            return format!(
                "waiting for an approver's or an admin's approval, on its page or by `elomill approve {} --server URL`",
                test.id()
            );
        }
        if let Some((worker, step)) = test.preparing().min() {
            return format!("{step} on {}", self.describe(worker));
        }
        if self.policy.followed_only && test.watchers == 0 {
            return format!(
                "no command is running it; go on with `elomill resume {}`",
                test.id()
            );
        }
        if let Some(leader) = self.stalled_leader(test) {
            return format!("test {leader} leads the race, and must be played or stopped first");
        }
        let mut ineligible = Vec::new();
        for (&worker, online) in self.usable_workers() {
            match test.eligibility(worker, &online.record, &self.policy) {
                Ok(_) if self.is_outranked(test) => {
                    return "tests of a higher priority have the workers".to_owned();
                }
                Ok(_) if self.is_behind_in_race(test) => {
                    return "another variant leads the race".to_owned();
                }
                Ok(_) => return "waiting for its turn on a worker".to_owned(),
                Err(reason) => ineligible.push(reason),
            }
        }
        // The reason of the worker that came nearest to playing it is the most useful one.
        match ineligible.into_iter().max() {
            Some(Ineligible::UnmetNeed(need)) => format!("no online worker fits: it needs {need}"),
            Some(Ineligible::AllLeased | Ineligible::FaultsPending) => {
                "its last pairs are with a worker that is offline".to_owned()
            }
            Some(Ineligible::Timed) => "every model of processor has been timed".to_owned(),
            Some(Ineligible::Unsteady { .. }) => {
                "the online workers that fit it stall too long for its clock".to_owned()
            }
            Some(Ineligible::Blocked) => {
                "the online workers that fit it have left it; see its log, and resume it to let them try again".to_owned()
            }
            None if !self.workers.is_empty() => {
                "an admin has blocked every online worker".to_owned()
            }
            None if self.policy.followed_only => "starting the worker".to_owned(),
            Some(Ineligible::Unapproved | Ineligible::Unwatched | Ineligible::OtherOwner)
            | None => "no worker is online".to_owned(),
        }
    }

    fn is_outranked(&self, test: &LiveTest) -> bool {
        let mut rivals = self.tests.values().filter(|rival| rival.has_workers());
        rivals.any(|rival| rival.spec().priority > test.spec().priority)
    }
}

impl LiveTest {
    fn preparing(&self) -> impl Iterator<Item = (WorkerId, &str)> {
        self.worker_states
            .iter()
            .filter_map(|(&worker, state)| match state {
                WorkerState::Preparing { step } => Some((worker, step.as_str())),
                WorkerState::Ready(_) | WorkerState::Rejoined => None,
            })
    }

    /// Whether some worker is building or playing it.
    pub(super) fn has_workers(&self) -> bool {
        self.leases.holders().next().is_some() || self.preparing().next().is_some()
    }
}
