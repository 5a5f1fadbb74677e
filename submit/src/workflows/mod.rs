//! From what a user typed to a test of any kind, or to the plan of a series.

mod chain;
mod commits;
mod datagen;
mod entrant;
mod entrants;
mod pull_request;
mod tournament;
mod tune;
mod words;

use elomill_arena::{OutputFile, Side};
use elomill_model::{FrozenSpec, FrozenWork, Test};
use elomill_proto::BlobStore;

use super::builder::TestBuilder;
use super::{Library, Placement, PullRequest, Settings, SubmitError, Workflow};

pub use commits::ends_of_range;

/// What a user asks for, besides the settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum WorkRequest {
    /// Dev against base.
    Test,
    /// A tune, from the values of an earlier tune if `from` names one.
    Tune(Option<Box<Test>>),
    /// Self-play, to train on.
    Datagen,
    /// These variants of dev against base.
    Race(Vec<String>),
    /// Dev against these opponents.
    Gauntlet(Vec<String>),
    /// The commits after the first of these, up to the second.
    History(String, String),
    /// The commit after the first of these, up to the second, that lost Elo.
    Bisect(String, String),
    /// Each of these entrants against each other.
    #[doc(hidden)]
    Tournament(Vec<String>),
    /// Internal to Elomill.
    #[doc(hidden)]
    PullRequest(PullRequest),
    /// Internal to Elomill.
    #[doc(hidden)]
    Speed,
}

/// Checks `typed`, fills in defaults, and puts every blob that the work needs into `blobs`,
/// except for networks from `library`, in which a bare name that is no file is looked up.
/// Gives the work, and what to tell the user before it starts.
pub fn prepare(
    request: WorkRequest,
    typed: Settings,
    placement: Placement,
    blobs: &BlobStore,
    library: Option<&dyn Library>,
) -> Result<(FrozenWork, Vec<String>), SubmitError> {
    typed.check_for(request.workflow())?;
    let mut builder = TestBuilder::new(&typed, placement, blobs, library);
    let outputs = [
        ("pgn", typed.values.pgn.clone()),
        ("out", typed.values.out.clone()),
        ("log", typed.values.log.clone()),
    ];
    let mut files_used = Vec::from_iter(typed.values.params.clone());
    // A base that is ahead of dev deserves a warning only where the aim is to test a change.
    let tests_change = match request {
        WorkRequest::Test
        | WorkRequest::PullRequest(_)
        | WorkRequest::Race(_)
        | WorkRequest::Speed => true,
        WorkRequest::Tune(_)
        | WorkRequest::Datagen
        | WorkRequest::Gauntlet(_)
        | WorkRequest::Tournament(_)
        | WorkRequest::History(..)
        | WorkRequest::Bisect(..) => false,
    };
    let mut work = match request {
        WorkRequest::Test => chain::of_tests(&builder, &typed)?,
        WorkRequest::Speed => {
            let unused =
                "a bench gets no limit and no UCI options, so they do not affect its speed";
            builder.warn(typed.has_search_terms().then(|| unused.to_owned()));
            chain::of_tests(&builder, &typed.for_speed())?
        }
        WorkRequest::PullRequest(pull) => {
            builder.target_commit = Some(pull.target_commit.clone());
            pull_request::plan(&builder, typed, pull)?
        }
        WorkRequest::Tune(earlier) => tune::plan(&builder, &typed, earlier.as_deref())?,
        WorkRequest::Datagen => FrozenWork::Test(Box::new(datagen::spec(&builder, typed)?)),
        WorkRequest::Race(variants) => {
            FrozenWork::Series(entrants::race(&builder, &typed, &variants)?)
        }
        WorkRequest::Gauntlet(opponents) => {
            FrozenWork::Series(entrants::gauntlet(&builder, typed, &opponents)?)
        }
        WorkRequest::Tournament(players) => {
            FrozenWork::Series(tournament::plan(&builder, typed, &players)?)
        }
        WorkRequest::History(start, end) => {
            FrozenWork::Series(commits::history(&builder, typed, &start, &end)?)
        }
        WorkRequest::Bisect(good, bad) => {
            FrozenWork::Series(commits::bisect(&builder, typed, &good, &bad)?)
        }
    };
    if let FrozenWork::Series(plan) = &work {
        plan.check()?;
    }
    for spec in work.specs_mut() {
        if tests_change {
            builder.check_base(spec)?;
        }
        builder.freeze(spec)?;
        files_used.extend(spec.frozen.local_files(&spec.setup));
    }
    files_used.extend(builder.files_used());
    for (key, output) in outputs {
        let checked = output.map_or(Ok(()), |it| OutputFile::check_apart(&it, &files_used));
        checked.map_err(|error| super::SettingError::new(key, error))?;
    }
    Ok((work, builder.into_warnings()))
}

/// A local test of one engine against itself, for `elomill play`. `text` is as for an entrant.
pub fn prepare_engine(
    text: &str,
    blobs: &BlobStore,
) -> Result<(FrozenSpec, Vec<String>), SubmitError> {
    let typed = Settings::default();
    let builder = TestBuilder::new(&typed, Placement::Local, blobs, None);
    let entrant = entrant::Entrant::read(&builder, Side::Dev, text)?;
    let mut spec = builder.self_play(entrant.settings, None)?.spec;
    spec.origins.dev.label = entrant.label;
    builder.freeze(&mut spec)?;
    Ok((spec, builder.into_warnings()))
}

impl WorkRequest {
    fn workflow(&self) -> Workflow {
        match self {
            Self::Test | Self::PullRequest(_) => Workflow::Test,
            Self::Tune(_) => Workflow::Tune,
            Self::Speed => Workflow::Speed,
            Self::Datagen => Workflow::Datagen,
            Self::Race(_) => Workflow::Race,
            Self::Gauntlet(_) => Workflow::Gauntlet,
            Self::History(..) => Workflow::History,
            Self::Bisect(..) => Workflow::Bisect,
            Self::Tournament(_) => Workflow::Tournament,
        }
    }
}
