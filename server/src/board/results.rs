//! Taking in pairs, and taking out those of a worker that cannot be trusted.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use elomill_proto::{LeaseId, TestId, WorkerId};
use elomill_stats::outliers;

use super::conduct::{self, Finding};
use super::pace::LONGEST_PAIR;
use super::test::{LiveTest, Seat};
use super::vetting::machine_failure;
use super::{Board, Effects, Entry, RefereedPair, StoredPair};
use crate::{Error, Severity, Standing};

/// Workers are compared at the end of a test, and whenever its pairs have doubled from this many.
/// Looking seldom keeps false alarms rare.
const FIRST_COMPARISON: usize = 512;

/// Which pair a worker reports, and by what right.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticket {
    pub worker: WorkerId,
    pub test: TestId,
    pub lease: LeaseId,
    pub index: u64,
}

/// What becomes of a reported pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Admission {
    New,
    /// It is stored already, and was played again for an audit.
    Replay,
    /// It is stored already, so the report is acknowledged and changes nothing.
    Duplicate,
    /// It was never lent to this worker.
    NotLeased,
}

impl Board {
    pub fn admission(&self, ticket: Ticket) -> Admission {
        let Ticket {
            worker,
            lease,
            index,
            ..
        } = ticket;
        match self.tests.get(&ticket.test) {
            Some(test) if test.audits.expects(worker, lease, index) => Admission::Replay,
            Some(test) if test.leases.is_stored(index) => Admission::Duplicate,
            Some(test) if test.leases.covers(worker, lease, index) => Admission::New,
            _ => Admission::NotLeased,
        }
    }

    /// Stores a pair that took the time `elapsed` to play, and tests the verdict after it.
    pub fn record(
        &mut self,
        ticket: Ticket,
        pair: RefereedPair,
        elapsed: Duration,
        now: Instant,
    ) -> Admission {
        let Ticket {
            worker, test: id, ..
        } = ticket;
        let admission = self.admission(ticket);
        match admission {
            Admission::New => self.consider_audit(ticket, &pair),
            Admission::Replay => self.record_replay(ticket, &pair),
            Admission::Duplicate | Admission::NotLeased => {}
        }
        let (Admission::New, Some(test)) = (admission, self.tests.get_mut(&id)) else {
            return admission;
        };
        let has_fault = pair.score.has_fault();
        test.store(ticket, pair, elapsed, &mut self.effects, now);
        if !test.is_active() {
            return admission;
        }
        if let (Some(Seat::Ready(pace)), false) = (test.seats.get_mut(&worker), has_fault) {
            pace.observe(elapsed);
        }
        test.ledger.count_on();
        test.save_progress(&mut self.effects);
        test.save_contribution(worker, &mut self.effects);

        // Before the verdict, which a faulty machine must not decide.
        if has_fault {
            self.review_faults(worker, id);
        }
        self.review_before_the_end(id);
        if let Some(test) = self.tests.get_mut(&id).filter(|test| test.is_active()) {
            test.settle(&mut self.effects);
        }
        self.end_race_if_won(id);
        admission
    }

    /// The referee has refused one of the worker's games, so none of them can be trusted.
    pub fn distrust(&mut self, worker: WorkerId, id: TestId, objection: &str) {
        if self.tests.get(&id).is_none_or(|test| {
            !test.is_active() || test.ledger.standing(worker) == Standing::Excluded
        }) {
            return;
        }
        let message = format!("it reported a game that the referee refused: {objection}");
        self.decline(worker, id, machine_failure(message));
        self.set_aside(worker, id, "it reported an impossible game");
        self.review_recount(id);
    }

    /// A person takes a worker's pairs out of a test, or puts them back.
    pub fn set_excluded(
        &mut self,
        id: TestId,
        worker: WorkerId,
        excluded: bool,
        by: &str,
    ) -> Result<(), Error> {
        let who = self.describe(worker);
        let test = self.tests.get_mut(&id).ok_or(Error::NoSuchTest(id))?;
        let contribution = test
            .ledger
            .contribution(worker)
            .ok_or(Error::NotInTest(worker, id))?;
        if excluded == (contribution.standing == Standing::Excluded) {
            return Ok(());
        }
        let (standing, text) = if excluded {
            (
                Standing::Excluded,
                format!("{by} excluded the pairs of {who}"),
            )
        } else {
            test.failures.retain(|&(failed, _)| failed != worker);
            (
                Standing::Restored,
                format!("{by} restored the pairs of {who}"),
            )
        };
        test.change_standing(worker, standing, &text, &mut self.effects);
        self.review_recount(id);
        self.wake_idle_workers();
        Ok(())
    }

    /// Treats a verdict that came from counting again like one that came with a new pair.
    pub(super) fn review_recount(&mut self, id: TestId) {
        self.review_before_the_end(id);
        self.end_race_if_won(id);
    }

    fn review_faults(&mut self, worker: WorkerId, id: TestId) {
        match self.tests.get(&id).and_then(|test| test.finding(worker)) {
            Some(Finding::WorseThanPeers(why)) => self.set_aside(worker, id, &why),
            Some(Finding::MostlyFaults(failure)) => {
                self.decline(worker, id, failure);
                // If that has ended the test, its games stay to show why.
                if self.tests.get(&id).is_some_and(LiveTest::is_active) {
                    self.set_aside(worker, id, "an engine failed in most of its games");
                }
            }
            None => {}
        }
    }

    /// A worker may have had its last fault before there were peers to compare it with.
    fn review_before_the_end(&mut self, id: TestId) {
        let is_ending = |test: &&LiveTest| {
            test.ledger.total().faults() > 0 && test.ledger.conclusion().is_some()
        };
        let Some(test) = self.tests.get(&id).filter(is_ending) else {
            return;
        };
        let workers = test.ledger.contributions().map(|(worker, _)| worker);
        let faulty: BTreeMap<_, _> = workers
            .filter_map(|worker| match test.finding(worker)? {
                Finding::WorseThanPeers(why) => Some((worker, why)),
                Finding::MostlyFaults(_) => None,
            })
            .collect();
        for (worker, why) in faulty {
            self.set_aside(worker, id, &why);
        }
    }

    pub(super) fn set_aside(&mut self, worker: WorkerId, id: TestId, why: &str) {
        let text = format!("{} was set aside because {why}", self.describe(worker));
        if let Some(test) = self.tests.get_mut(&id) {
            test.change_standing(worker, Standing::Excluded, &text, &mut self.effects);
            self.wake_idle_workers();
        }
    }
}

impl LiveTest {
    fn finding(&self, worker: WorkerId) -> Option<Finding> {
        let own = self.ledger.contribution(worker)?;
        let doubted = Some(own).filter(|own| own.standing.is_open_to_doubt())?;
        conduct::judge(&doubted.tally, &self.ledger.total())
    }

    fn store(
        &mut self,
        ticket: Ticket,
        pair: RefereedPair,
        elapsed: Duration,
        effects: &mut Effects,
        now: Instant,
    ) {
        let Ticket {
            worker,
            test,
            lease,
            index,
        } = ticket;
        let keys = pair.openings.iter().flatten();
        let is_repeat = keys
            .filter(|&&key| !self.generated_openings.insert(key))
            .count()
            > 0;
        let arrival = self.ledger.append(Entry {
            index,
            worker,
            score: pair.score,
            is_repeat,
        });
        let cores = f64::from(self.spec().setup.cores_per_game().get());
        effects.changes.pairs.push(StoredPair {
            test,
            index,
            arrival,
            worker,
            pair,
            is_repeat,
            core_seconds: cores * elapsed.min(LONGEST_PAIR).as_secs_f64(),
        });

        self.leases.mark_stored(index);
        self.leases.renew(worker, lease, now);
        self.leases.close_complete(worker);
        self.save_leases(effects);
        if let Some(arrivals) = &mut self.arrivals {
            arrivals.add(1.0, now);
        }
    }

    /// Ends the test if its pairs say so.
    fn settle(&mut self, effects: &mut Effects) {
        let conclusion = self.ledger.conclusion();
        let pairs = self.ledger.horizon();
        if conclusion.is_some() || (pairs >= FIRST_COMPARISON && pairs.is_power_of_two()) {
            self.flag_outliers(effects);
        }
        if let Some(conclusion) = conclusion {
            self.conclude(conclusion, effects);
        }
    }

    /// Leaves the decision to a person: removing unlucky workers by rule would bias the result.
    fn flag_outliers(&mut self, effects: &mut Effects) {
        let counted = self
            .ledger
            .contributions()
            .filter(|(_, own)| own.standing != Standing::Excluded);
        let (workers, results): (Vec<_>, Vec<_>) = counted
            .map(|(worker, own)| (worker, own.tally.pentanomial))
            .unzip();
        for worker in outliers(&results).into_iter().map(|place| workers[place]) {
            if self.ledger.standing(worker) == Standing::Counted {
                self.ledger.contribution_mut(worker).standing = Standing::Outlier;
                self.save_contribution(worker, effects);
                let text = format!(
                    "the results of worker {worker} differ from the others' by more than chance. \
                     They still count; `elomill exclude {} {worker}` takes them out",
                    self.id()
                );
                self.log(Severity::Warning, text, effects);
            }
        }
    }

    fn change_standing(
        &mut self,
        worker: WorkerId,
        standing: Standing,
        why: &str,
        effects: &mut Effects,
    ) {
        let before = (self.progress.state, self.ledger.total().games());
        self.ledger.contribution_mut(worker).standing = standing;
        if standing == Standing::Excluded {
            self.dismiss(worker, effects);
        }
        self.recount(effects);
        let text = format!(
            "{why}. The test was {} with {} games, and is now {} with {}",
            before.0,
            before.1,
            self.progress.state,
            self.ledger.total().games()
        );
        self.log(Severity::Warning, text, effects);
    }
}
