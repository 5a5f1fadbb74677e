//! Changing a test's spec: its name, notes, place in the queue and length.

use std::num::NonZeroU64;
use std::sync::Arc;

use elomill_model::{Edit, Goal, Severity, State, Test};
use elomill_proto::TestId;

use super::Scheduler;
use super::live_test::LiveTest;
use crate::{Caller, Error};

impl Scheduler {
    /// `stored` serves if the test is not in memory, which spares reading its pairs. Workers follow
    /// a new priority or weight from their next batch on.
    pub fn edit(&mut self, stored: &Test, edit: &Edit, by: &str) {
        let (id, live) = (stored.id, self.tests.get_mut(&stored.id));
        let mut own = Arc::new(stored.frozen_spec());
        let spec = live.map_or(&mut own, |test| &mut test.submitted.spec);
        let changed = edit.apply(Arc::make_mut(spec));
        if !changed.is_empty() {
            let changes = &mut self.effects.changes;
            changes
                .specs
                .insert(id, (stored.author.clone(), Arc::clone(spec)));
            changes.events.push((
                id,
                Severity::Info,
                format!("{by} changed {}", changed.join(", ")),
            ));
        }
    }

    /// Gives all of the tests this length and goes on with them, or else changes none.
    pub fn extend(
        &mut self,
        ids: &[TestId],
        pairs: Option<NonZeroU64>,
        caller: &Caller,
    ) -> Result<(), Error> {
        let mut goals = Vec::new();
        for &id in ids {
            let goal = self
                .tests
                .get(&id)
                .ok_or(Error::NoSuchTest(id))?
                .longer_goal(pairs);
            let refusal = |why| Error::Conflict(format!("test {id} cannot be extended: {why}"));
            goals.extend(goal.map_err(refusal)?.map(|goal| (id, goal)));
        }
        if !caller.is_trusted() {
            self.check_room_to_wait(caller.name())?;
        }
        for (id, goal) in goals {
            let Some(test) = self.tests.get_mut(&id) else {
                continue;
            };
            test.set_goal(goal, caller.name(), &mut self.effects);
            // As after a stop, an untrusted author's test needs approval before it takes more.
            if !caller.is_trusted() {
                test.set_state(State::Stopped, None, &mut self.effects);
            }
            if !test.is_active() {
                self.reopen(id);
            }
            if !caller.is_trusted() {
                self.hold_for_approval(id);
            }
        }
        self.wake_idle_workers();
        Ok(())
    }
}

impl LiveTest {
    /// Its goal with this length, or nothing if it is playing to that already.
    fn longer_goal(&self, pairs: Option<NonZeroU64>) -> Result<Option<Goal>, String> {
        let (spec, counted) = (self.spec(), self.results.total());
        if self.progress.state.has_verdict() {
            return Err(format!(
                "it has {}, and more games would spoil its error rates; rerun it",
                self.progress.state
            ));
        }
        let goal = spec.goal.with_length(pairs)?;
        let most = spec.distinct_pairs(self.submitted.openings);
        let least_needed = goal
            .fixed_pairs()
            .map_or(counted.pairs() + 1, NonZeroU64::get);
        match spec.goal.max_pairs() {
            before if before == pairs && self.is_active() => Ok(None),
            None => Err("it has no cap on its games; resume it".to_owned()),
            Some(before) if pairs.is_some_and(|it| it <= before) => Err(format!(
                "its length is {} games; give the new total, which must be greater",
                2 * before.get()
            )),
            _ if goal.conclusion(counted.pentanomial).is_some() => {
                Err("it did not end for lack of games".to_owned())
            }
            _ => match most.filter(|&most| most < least_needed) {
                Some(most) => Err(format!(
                    "its openings give only {} different games",
                    2 * most
                )),
                None => Ok(Some(goal)),
            },
        }
    }

    fn set_goal(&mut self, goal: Goal, by: &str, effects: &mut super::Effects) {
        let text = format!(
            "{by} extended it from {} to {}",
            length_in_words(self.spec().goal.max_pairs()),
            length_in_words(goal.max_pairs())
        );
        self.log(Severity::Info, text, effects);
        self.results.goal = goal.clone();
        Arc::make_mut(&mut self.submitted.spec).goal = goal;
        self.save_spec(effects);
    }
}

pub(crate) fn length_in_words(pairs: Option<NonZeroU64>) -> String {
    pairs.map_or("no cap".to_owned(), |it| format!("{} games", 2 * it.get()))
}
