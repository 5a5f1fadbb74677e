//! The buttons on the page of a test or a series.

use askama::Template;
use askama::filters::{HtmlSafe, Safe};
use elomill_arena::{OptionOrigin, Sides};
use elomill_model::{Job, State, Test};
use elomill_proto::Openings;
use elomill_submit::KIND;

use crate::actions::new_submission_key;
use crate::query::link;
use crate::viewer::Viewer;

#[derive(Template)]
#[template(path = "parts/actions.html")]
pub struct ActionBar {
    job: Job,
    viewer: Viewer,
    key: String,
}

impl HtmlSafe for ActionBar {}

/// Decides which buttons it has. The live part carries it, so that `forms.js` can update them.
pub fn phase(job: &Job) -> &'static str {
    let is_imported = job.tests().iter().any(|test| test.imported.is_some());
    match job.state() {
        _ if job.is_deleted() => "deleted",
        _ if job.tests().iter().any(|test| test.awaits_approval()) => "unapproved",
        State::Passed => "passed",
        state if state.is_active() => "active",
        state if state.is_interrupted() && !is_imported => "interrupted",
        _ if !job.extendable_tests().is_empty() => "extendable",
        _ => "ended",
    }
}

impl ActionBar {
    pub fn new(job: Job) -> Self {
        Self {
            job,
            viewer: Viewer::current(),
            key: new_submission_key(),
        }
    }

    pub fn of_test(test: &Test) -> Self {
        Self::new(test.clone().into())
    }

    /// The attributes of a control that is shown in these phases.
    fn when(&self, phases: &'static str) -> Safe<String> {
        let is_shown = phases.split(' ').any(|it| it == phase(&self.job));
        Safe(format!(
            "data-when=\"{phases}\"{}",
            if is_shown { "" } else { " hidden" }
        ))
    }

    fn test(&self) -> Option<&Test> {
        match &self.job {
            Job::Test(test) => Some(test),
            Job::Series(_) => None,
        }
    }

    /// A series is deleted as a whole.
    fn is_whole(&self) -> bool {
        self.test().is_none_or(|test| test.series.is_none())
    }

    /// Random openings that were drawn at submission would give the same games.
    fn can_be_rerun(&self) -> bool {
        self.test()
            .is_none_or(|test| test.spec.setup.openings != Openings::Single)
    }

    /// The form for more work like a tune or a run of data generation, which cannot be cloned.
    fn sequel(test: &Test) -> String {
        let (engine, is_tune) = (
            &test.spec.setup.engines.dev,
            test.spec.goal.tune().is_some(),
        );
        let options = engine
            .options
            .iter()
            .filter(|it| it.origin != OptionOrigin::Default);
        let options: Vec<_> = options
            .filter_map(|it| Some(format!("{}=\"{}\"", it.name, it.value.as_ref()?)))
            .collect();
        let fields = [
            (
                KIND,
                Some(if is_tune { "tune" } else { "datagen" }.to_owned()),
            ),
            ("engine", Some(test.spec.engine.clone())),
            ("dev", test.spec.origins.dev.commit.clone()),
            ("dev-repo", test.frozen.repositories.dev.clone()),
            ("tc", Some(engine.limit.to_string())),
            ("option", Some(options.join("\n"))),
            ("from", is_tune.then(|| test.id.to_string())),
        ];
        link("/tests/new", &fields)
    }

    /// Twice its length, as a suggestion.
    fn longer(&self) -> Option<u64> {
        let lengths = self
            .job
            .tests()
            .into_iter()
            .filter_map(|test| test.spec.goal.max_pairs());
        lengths.max().map(|pairs| 4 * pairs.get())
    }

    /// The fields of its clone at a long time control. A simplification keeps its bounds, as the
    /// preset has a gainer's, and a test of several threads keeps those. Time odds would be lost, so
    /// such a test has none.
    fn at_ltc(&self) -> Option<Vec<(&'static str, String)>> {
        let test = self.test()?;
        let Sides { dev, base } = &test.spec.setup.engines;
        if dev.limit != base.limit {
            return None;
        }
        let bounds = test.spec.goal.sprt()?.bounds();
        let mut fields = vec![
            ("preset", "ltc".to_owned()),
            ("name", format!("{}, ltc", test.spec.name)),
        ];
        fields.extend(
            (bounds.elo0 + bounds.elo1 < 0.0)
                .then(|| ("sprt", format!("{},{}", bounds.elo0, bounds.elo1))),
        );
        if test.spec.setup.cores_per_game().get() > 1 {
            fields.extend(
                [("dev-option", dev), ("base-option", base)]
                    .map(|(key, side)| (key, format!("Threads={}", side.threads()))),
            );
        }
        Some(fields)
    }
}
