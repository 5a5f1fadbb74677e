//! A test as JSON.

use std::borrow::Cow;
use std::collections::BTreeMap;

use elomill_arena::{Side, Sides};
use elomill_proto::{FailureKind, Launch, TestId};
use elomill_stats::UnbiasedElo;
use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use super::tuned::Params;
use crate::{Activity, Details, Figures, Imported, Spec, State, Tally, Test, Timing};

#[derive(Serialize, JsonSchema)]
struct TestJson<'a> {
    id: TestId,
    name: &'a str,
    author: &'a str,
    notes: &'a str,
    /// Whether lists leave it out.
    deleted: bool,
    /// Null unless it was imported from `OpenBench`.
    imported: Option<&'a Imported>,
    state: State,
    /// False while it waits for approval.
    approved: bool,
    /// Why it ended without a verdict.
    reason: Option<&'a str>,
    /// Sentences on what weakens its result.
    warnings: &'a [String],
    failure: Option<FailureKind>,
    failed_side: Option<Side>,
    /// The series that started it.
    series: Option<TestId>,
    games: u64,
    #[serde(flatten)]
    tally: Tally,
    #[serde(flatten)]
    figures: Figures,
    /// The median-unbiased Elo of an SPRT that has its verdict, and its 95% interval.
    unbiased: Option<UnbiasedElo>,
    /// For a tune, each parameter's name and value.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "BTreeMap<String, super::tuned::ParamValue>")]
    params: Option<Params<'a>>,
    /// For data generation, the positions that an export with the default filter has, if known.
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<u64>,
    #[serde(flatten)]
    speed: Option<SpeedJson<'a>>,
    /// The address of each side's repository, if that is known.
    repositories: &'a Sides<Option<String>>,
    bench: Sides<Option<u64>>,
    /// The least and the greatest factor on the clocks of its counted pairs.
    time_scale: Option<[f64; 2]>,
    created_at: Timestamp,
    ended_at: Option<Timestamp>,
    activity: &'a Activity,
    settings: &'a Spec,
    /// The values of the settings that have no key in `settings`, by name. Left out when empty.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    extra_settings: BTreeMap<String, String>,
    /// How each engine is started. Left out if both are started in the plain way.
    #[serde(skip_serializing_if = "Option::is_none")]
    launch: Option<&'a Sides<Launch>>,
    /// The operating systems on which it may be played. Left out if any will do.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    systems: &'a [String],
    #[serde(flatten)]
    details: Option<&'a Details>,
}

/// The keys of a test of speed that has a figure.
#[derive(Serialize, JsonSchema)]
struct SpeedJson<'a> {
    /// How much faster dev is than base: the mean over the models of processor.
    speedup_percent: f64,
    /// Half the width of its 95% interval, for the builds that were timed.
    error95_percent: f64,
    /// Whether it is more than that error and the layout of the code can explain together.
    beyond_layout: bool,
    /// Roughly what it is worth at a short time control.
    speedup_elo: f64,
    /// One for each model of processor.
    timings: &'a [Timing],
}

impl JsonSchema for Test {
    fn schema_name() -> Cow<'static, str> {
        "Test".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        TestJson::json_schema(generator)
    }
}

impl Serialize for Test {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = TestJson {
            id: self.id,
            name: &self.spec.name,
            author: &self.author,
            notes: &self.frozen.notes,
            deleted: self.is_deleted,
            imported: self.imported.as_ref(),
            positions: self.progress.caveats.positions,
            repositories: &self.frozen.repositories,
            state: self.progress.state,
            approved: !self.progress.awaits_approval,
            reason: self.progress.reason.as_deref(),
            warnings: &self.warnings,
            failure: self.progress.failure,
            failed_side: self.progress.failed_side,
            series: self.series,
            unbiased: self.unbiased_elo(),
            params: self.params(),
            speed: self.progress.speedup().map(|speedup| SpeedJson {
                speedup_percent: speedup.percent,
                error95_percent: speedup.error95,
                beyond_layout: speedup.is_beyond_layout(),
                speedup_elo: speedup.elo(),
                timings: &self.progress.timings,
            }),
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
            launch: Some(&self.frozen.launches).filter(|it| **it != Sides::default()),
            systems: &self.frozen.systems.0,
            details: self.details.as_ref(),
        };
        json.serialize(serializer)
    }
}
