//! A test as JSON.

use std::collections::BTreeMap;

use elomill_arena::{Side, Sides};
use elomill_proto::{FailureKind, TestId};
use elomill_stats::UnbiasedElo;
use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::tuned::Params;
use crate::{Activity, Details, Figures, Spec, State, Tally, Test};

#[derive(Serialize)]
struct TestJson<'a> {
    id: TestId,
    name: &'a str,
    author: &'a str,
    state: State,
    approved: bool,
    reason: Option<&'a str>,
    warnings: &'a [String],
    failure: Option<FailureKind>,
    failed_side: Option<Side>,
    series: Option<TestId>,
    games: u64,
    #[serde(flatten)]
    tally: Tally,
    #[serde(flatten)]
    figures: Figures,
    unbiased: Option<UnbiasedElo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    params: Option<Params<'a>>,
    bench: Sides<Option<u64>>,
    time_scale: Option<[f64; 2]>,
    created_at: Timestamp,
    ended_at: Option<Timestamp>,
    activity: &'a Activity,
    settings: &'a Spec,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    extra_settings: BTreeMap<String, String>,
    #[serde(flatten)]
    details: Option<&'a Details>,
}

impl Serialize for Test {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = TestJson {
            id: self.id,
            name: &self.spec.name,
            author: &self.author,
            state: self.progress.state,
            approved: !self.progress.awaits_approval,
            reason: self.progress.reason.as_deref(),
            warnings: &self.warnings,
            failure: self.progress.failure,
            failed_side: self.progress.failed_side,
            series: self.series,
            unbiased: self.unbiased_elo(),
            params: self.params(),
            games: self.progress.tally.games(),
            tally: self.progress.tally,
            figures: self.figures(),
            bench: self.progress.bench.unwrap_or_default().nodes,
            time_scale: self.time_scales(),
            created_at: self.created_at,
            ended_at: self.ended_at,
            activity: &self.activity,
            settings: &self.spec,
            extra_settings: self.frozen.extra_settings.by_name(),
            details: self.details.as_ref(),
        };
        json.serialize(serializer)
    }
}
