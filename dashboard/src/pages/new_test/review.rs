//! What is shown of new work before it is submitted, and holding it to the commits that were shown.

use elomill_model::{FrozenSpec, FrozenWork};
use elomill_proto::Digest;
use elomill_server::internal::WorkDraft;
use elomill_submit::{ENTRANTS, KIND, RANGE};

use crate::cost::{self, Cost};
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::pages::settings::Settings;
use crate::text::FormatFloat;

pub struct Review {
    pub name: String,
    /// What the button calls it, such as `test` or `race`.
    pub noun: String,
    /// Of its first test, as the costs are.
    pub settings: Settings,
    /// The name and the conditions of each test of a series.
    pub members: Vec<(String, String)>,
    pub warnings: Vec<String>,
    pub costs: Vec<Cost>,
    /// The unit of an SPRT's bounds.
    pub unit: &'static str,
    /// The cores that are online.
    pub cores: u64,
}

impl Review {
    pub fn new(draft: WorkDraft, has_seed: bool, cores: u64) -> Result<Self> {
        let specs = draft.work.specs();
        let first = specs
            .first()
            .ok_or_else(|| Error::internal("a plan has no test"))?;
        let member = |spec: &&FrozenSpec| (spec.name.clone(), spec.conditions());
        let (name, noun, members) = match &draft.work {
            FrozenWork::Test(spec) => (&spec.name, spec.goal.title(), Vec::new()),
            FrozenWork::Series(plan) => (
                &plan.name,
                plan.kind.rule().title,
                specs.iter().map(member).collect(),
            ),
        };
        Ok(Self {
            name: name.clone(),
            noun: noun.to_lowercase(),
            settings: Settings::planned(first, &first.frozen, has_seed),
            members,
            costs: cost::expected(first),
            unit: first.goal.sprt().map_or("Elo", |sprt| sprt.model().unit()),
            warnings: draft.warnings,
            cores,
        })
    }

    /// How long it would take with all of the cores to itself.
    pub fn time(&self, cost: &Cost) -> Option<String> {
        let seconds = 3600.0 * cost.core_hours? / self.cores as f64;
        seconds.is_finite().then(|| seconds.span())
    }
}

/// A hash of the fields that chose the commits of `work`, a hash of all those commits, and the
/// commits of its first test.
pub fn reviewed_commits(fields: &Fields, work: &FrozenWork) -> String {
    let origins = work
        .specs()
        .into_iter()
        .flat_map(|spec| [&spec.origins.dev, &spec.origins.base]);
    let commits: Vec<_> = origins
        .map(|it| it.commit.as_deref().unwrap_or_default())
        .collect();
    let first = commits
        .iter()
        .take(2)
        .copied()
        .collect::<Vec<_>>()
        .join(" ");
    format!(
        "{} {} {first}",
        choice_of_commits(fields),
        Digest::of(commits.join(" "))
    )
}

/// `fields` with the `reviewed` commits of dev and base, unless they were edited to choose others.
pub fn with_commits(fields: &Fields, reviewed: &str) -> Fields {
    let commits = reviewed
        .strip_prefix(&choice_of_commits(fields))
        .unwrap_or_default();
    let mut fields = fields.clone();
    for (key, commit) in ["dev-commit", "base-commit"]
        .into_iter()
        .zip(commits.split_whitespace().skip(1))
    {
        fields.insert(key, commit);
    }
    fields
}

/// Whether the same fields now give other commits than those that were `reviewed`.
pub fn has_moved(fields: &Fields, work: &FrozenWork, reviewed: &str) -> bool {
    reviewed.starts_with(&choice_of_commits(fields)) && reviewed != reviewed_commits(fields, work)
}

fn choice_of_commits(fields: &Fields) -> String {
    // The preset is included because it can set the base.
    let keys = [
        "engine",
        KIND,
        "dev",
        "base",
        "dev-repo",
        "base-repo",
        "preset",
        "then",
        ENTRANTS,
        RANGE,
    ];
    Digest::of(format!("{:?}", keys.map(|key| fields.get(key)))).to_string()
}
