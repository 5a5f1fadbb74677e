//! What a tune has learned besides its values.

use elomill_proto::v1;
use elomill_stats::tuning::{Generation, Influence};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Each list is empty for a tune of the other method.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TuneFindings {
    /// For each parameter whose step a tune has sought, whether it mattered. The greatest gain is first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub influences: Vec<Influence>,
    /// The generations of a genetic tune that are over.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub generations: Vec<Generation>,
}

impl TuneFindings {
    pub(crate) fn decode(influences: Vec<v1::Influence>, generations: Vec<v1::Generation>) -> Self {
        let influence = |it: v1::Influence| Influence {
            name: it.name,
            step: it.step,
            step_elo: it.step_elo,
            gain_elo: it.gain_elo,
            mattered: it.mattered,
        };
        let generation = |it: v1::Generation| Generation {
            pairs: it.pairs,
            score: it.score,
            winner: it.winner,
        };
        Self {
            influences: influences.into_iter().map(influence).collect(),
            generations: generations.into_iter().map(generation).collect(),
        }
    }

    pub(crate) fn encode(self) -> (Vec<v1::Influence>, Vec<v1::Generation>) {
        let influences = self.influences.into_iter().map(|it| v1::Influence {
            name: it.name,
            step: it.step,
            step_elo: it.step_elo,
            gain_elo: it.gain_elo,
            mattered: it.mattered,
        });
        let generations = self.generations.into_iter().map(|it| v1::Generation {
            pairs: it.pairs,
            score: it.score,
            winner: it.winner,
        });
        (influences.collect(), generations.collect())
    }

    /// What is known of the parameter with this name.
    pub fn influence(&self, name: &str) -> Option<&Influence> {
        self.influences.iter().find(|it| it.name == name)
    }

    /// A sentence on which parameters mattered, if the tune has measured that.
    pub fn what_mattered(&self) -> Option<String> {
        let mattered = self.influences.iter().filter(|it| it.mattered);
        let names: Vec<_> = mattered.map(|it| it.name.as_str()).collect();
        match (names.len(), self.influences.len()) {
            (_, 0) => None,
            (0, _) => Some("The games are too few to show that any one parameter matters.".into()),
            (some, all) => Some(format!(
                "{some} of {all} parameters mattered, by their gain: {}.",
                names.join(", ")
            )),
        }
    }
}
