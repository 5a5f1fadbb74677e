//! SPSA over all of a tune's parameters, with given steps or with those that it finds.

use std::num::NonZeroU64;

use super::step_search::StepSearch;
use super::{Influence, TrialResult, Tunable};
use crate::{GainSchedule, Iteration, RandomDraw};

/// A tune by SPSA. Wherever it takes `bits`, those are 64 random ones for each parameter, and the
/// same for a pair each time.
#[derive(Clone, Debug)]
pub struct Spsa {
    tunables: Vec<Tunable>,
    iterations: NonZeroU64,
    schedule: GainSchedule,
    /// Present if a parameter has no step of its own.
    search: Option<StepSearch>,
    pub values: Vec<f64>,
}

impl Spsa {
    pub fn new(tunables: Vec<Tunable>, iterations: NonZeroU64, schedule: GainSchedule) -> Self {
        let is_needed = tunables.iter().any(Tunable::finds_step);
        Self {
            search: is_needed.then(|| StepSearch::new(&tunables, iterations.get())),
            values: tunables.iter().map(|it| it.parameter.start).collect(),
            tunables,
            iterations,
            schedule,
        }
    }

    /// The end of the indices whose trials are settled.
    pub fn index_limit(&self) -> u64 {
        (self.search.as_ref()).map_or(u64::MAX, StepSearch::index_limit)
    }

    /// Dev's and base's value of each parameter in a pair.
    pub fn trial(&self, index: u64, bits: impl Iterator<Item = u64>) -> Vec<[f64; 2]> {
        let iteration = Iteration::on_schedule(index, self.iterations, self.schedule);
        let all = self.tunables.iter().zip(&self.values).zip(bits).enumerate();
        all.map(|(place, ((tunable, &value), bits))| {
            let (parameter, draw) = (&tunable.parameter, RandomDraw::from(bits));
            match self.search.as_ref().filter(|_| tunable.finds_step()) {
                Some(search) => (search.offsets(tunable, place, index, bits))
                    .map(|offset| draw.playable(parameter, value + draw.sign * offset)),
                None => iteration.trial(parameter, value, draw),
            }
        })
        .collect()
    }

    pub fn count(&mut self, result: TrialResult, bits: impl Iterator<Item = u64> + Clone) {
        let iteration = Iteration::on_schedule(result.index, self.iterations, self.schedule);
        let net_wins = if result.is_excluded {
            0
        } else {
            result.net_wins
        };
        let all = self.tunables.iter().zip(&mut self.values).zip(bits.clone());
        for (place, ((tunable, value), bits)) in all.enumerate() {
            let (parameter, draw) = (&tunable.parameter, RandomDraw::from(bits));
            *value = match self.search.as_ref().filter(|_| tunable.finds_step()) {
                Some(search) => {
                    let size = iteration.gain * search.move_per_win(place, result.index);
                    parameter.clipped(*value + draw.sign * size * f64::from(net_wins))
                }
                None => iteration.step(parameter, *value, draw, net_wins),
            };
        }
        if let Some(search) = &mut self.search {
            search.count(&self.tunables, result, bits);
        }
    }

    /// What is known of each parameter whose step it has sought.
    pub fn influences(&self) -> Vec<Influence> {
        let all = self.tunables.iter().zip(&self.values).enumerate();
        all.filter(|(_, (tunable, _))| tunable.finds_step())
            .filter_map(|(place, (tunable, &value))| {
                self.search.as_ref()?.influence(tunable, place, value)
            })
            .collect()
    }
}
