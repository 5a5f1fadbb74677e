//! Taking the pairs of a worker that cannot be trusted out of a test, and putting them back.

use std::collections::BTreeMap;

use elomill_model::{Severity, Standing};
use elomill_proto::{TestId, WorkerId};
use elomill_stats::outliers;

use super::faults::{self, Finding, machine_failure};
use super::live_test::LiveTest;
use super::{Effects, Scheduler};
use crate::Error;

impl Scheduler {
    /// The referee has refused one of the worker's games, so none of them can be trusted.
    pub fn exclude_for_invalid_game(&mut self, worker: WorkerId, id: TestId, objection: &str) {
        if self.tests.get(&id).is_none_or(|test| {
            !test.is_active() || test.results.standing(worker) == Standing::Excluded
        }) {
            return;
        }
        let message = format!("it reported a game that the referee refused: {objection}");
        self.decline(worker, id, machine_failure(message));
        self.exclude(worker, id, "it reported an impossible game");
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
            .results
            .contribution(worker)
            .ok_or(Error::NotInTest(worker, id))?;
        if excluded == (contribution.standing == Standing::Excluded) {
            return Ok(());
        }
        let (standing, verb) = if excluded {
            (Standing::Excluded, "excluded")
        } else {
            test.failures.retain(|&(failed, _)| failed != worker);
            (Standing::Restored, "restored")
        };
        let text = format!("{by} {verb} the pairs of {who}");
        test.change_standing(worker, standing, &text, &mut self.effects);
        self.review_recount(id);
        self.wake_idle_workers();
        Ok(())
    }

    /// Treats a verdict that came from counting again like one that came with a new pair, and counts
    /// on if there is none.
    pub(super) fn review_recount(&mut self, id: TestId) {
        self.review_before_the_end(id);
        self.end_race_if_won(id);
        self.count(id);
    }

    pub(super) fn review_faults(&mut self, worker: WorkerId, id: TestId) {
        match self.tests.get(&id).and_then(|test| test.finding(worker)) {
            Some(Finding::WorseThanPeers(why)) => self.exclude(worker, id, &why),
            Some(Finding::MostlyFaults(failure)) => {
                self.decline(worker, id, failure);
                // If that has ended the test, its games stay counted, so that the result shows the
                // faults.
                if self.tests.get(&id).is_some_and(LiveTest::is_active) {
                    self.exclude(worker, id, "an engine failed in most of its games");
                }
            }
            None => {}
        }
    }

    /// Reviews all workers' faults before a test ends, because a worker may have had its last fault
    /// before there were peers to compare it with.
    pub(super) fn review_before_the_end(&mut self, id: TestId) {
        let is_ending = |test: &&LiveTest| {
            test.results.total().faults() > 0 && test.results.conclusion().is_some()
        };
        let Some(test) = self.tests.get(&id).filter(is_ending) else {
            return;
        };
        let workers = test.results.contributions().map(|(worker, _)| worker);
        let faulty: BTreeMap<_, _> = workers
            .filter_map(|worker| match test.finding(worker)? {
                Finding::WorseThanPeers(why) => Some((worker, why)),
                Finding::MostlyFaults(_) => None,
            })
            .collect();
        for (worker, why) in faulty {
            self.exclude(worker, id, &why);
        }
    }

    pub(super) fn exclude(&mut self, worker: WorkerId, id: TestId, why: &str) {
        let text = format!("{} was set aside because {why}", self.describe(worker));
        if let Some(test) = self.tests.get_mut(&id) {
            test.change_standing(worker, Standing::Excluded, &text, &mut self.effects);
            self.wake_idle_workers();
        }
    }
}

impl LiveTest {
    fn finding(&self, worker: WorkerId) -> Option<Finding> {
        let own = self.results.contribution(worker)?;
        let doubted = Some(own).filter(|own| own.standing.is_open_to_doubt())?;
        faults::judge(&doubted.tally, &self.results.total())
    }

    /// Leaves the decision to a person: removing unlucky workers by rule would bias the result.
    pub(super) fn flag_outliers(&mut self, effects: &mut Effects) {
        let counted = self
            .results
            .contributions()
            .filter(|(_, own)| own.standing != Standing::Excluded);
        let (workers, results): (Vec<_>, Vec<_>) = counted
            .map(|(worker, own)| (worker, own.tally.pentanomial))
            .unzip();
        for worker in outliers(&results).into_iter().map(|place| workers[place]) {
            if self.results.standing(worker) == Standing::Counted {
                self.results.contribution_mut(worker).standing = Standing::Outlier;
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
        let before = (self.progress.state, self.results.total().games());
        if !before.0.is_active() && !before.0.is_interrupted() {
            self.results.caveats.first_result.get_or_insert(before);
        }
        self.results.contribution_mut(worker).standing = standing;
        if standing == Standing::Excluded {
            self.dismiss(worker, effects);
        }
        self.recount(effects);
        let text = format!(
            "{why}. The test was {} with {} games, and is now {} with {}",
            before.0,
            before.1,
            self.progress.state,
            self.results.total().games()
        );
        self.log(Severity::Warning, text, effects);
    }
}
