//! From what a user typed to a test of any kind, or to the plan of a series.

mod chain;
mod commits;
mod datagen;
mod entrants;
mod tune;

use elomill_arena::OutputFile;
use elomill_model::compat::Work;
use elomill_model::{FrozenWork, Test};
use elomill_proto::BlobStore;

use super::workbench::Workbench;
use super::{Library, Placement, Settings, SubmitError, Workflow, labels};

/// What a user asks for, besides the settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Order {
    /// Dev against base.
    Test,
    /// SPSA, from the values of an earlier tune if `from` names one.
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
}

/// Work that is ready to be submitted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// The work.
    pub work: Work,
    /// The work with all that was frozen with it. Internal to Elomill.
    #[doc(hidden)]
    pub frozen: FrozenWork,
    /// What to tell the user before it starts.
    pub warnings: Vec<String>,
}

/// Checks `typed`, fills in defaults, and puts every blob that the work needs into `blobs`,
/// except for networks from `library`, in which a bare name that is no file is looked up.
pub fn prepare_work(
    order: Order,
    typed: Settings,
    placement: Placement,
    blobs: &BlobStore,
    library: Option<&dyn Library>,
) -> Result<Prepared, SubmitError> {
    typed.check_for(order.workflow())?;
    let workbench = Workbench::new(&typed, placement, blobs, library);
    let run = typed.run();
    let mut files_used = Vec::from_iter(typed.workflow.params.clone());
    // In the other kinds of work, a base that is ahead of dev is what was asked for.
    let tests_change = matches!(order, Order::Test | Order::Race(_));
    let mut work = match order {
        Order::Test => chain::of_tests(&workbench, &typed)?,
        Order::Tune(earlier) => tune::plan(&workbench, &typed, earlier.as_deref())?,
        Order::Datagen => FrozenWork::Test(Box::new(datagen::spec(&workbench, typed)?)),
        Order::Race(variants) => FrozenWork::Series(entrants::race(&workbench, &typed, &variants)?),
        Order::Gauntlet(opponents) => {
            FrozenWork::Series(entrants::gauntlet(&workbench, typed, &opponents)?)
        }
        Order::History(start, end) => {
            FrozenWork::Series(commits::history(&workbench, typed, &start, &end)?)
        }
        Order::Bisect(good, bad) => {
            FrozenWork::Series(commits::bisect(&workbench, typed, &good, &bad)?)
        }
    };
    if let FrozenWork::Series(plan) = &work {
        plan.check()?;
    }
    for spec in work.specs_mut() {
        if tests_change {
            workbench.check_base(spec)?;
        }
        workbench.freeze(spec)?;
        files_used.extend(spec.frozen.local_files(&spec.setup));
    }
    files_used.extend(workbench.files_used());
    for (key, output) in [("pgn", run.pgn), ("out", run.out)] {
        let checked = output.map_or(Ok(()), |it| OutputFile::check_apart(&it, &files_used));
        checked.map_err(|error| super::SettingError::new(key, error))?;
    }
    Ok(Prepared {
        work: work.clone().try_into()?,
        frozen: work,
        warnings: workbench.into_warnings(),
    })
}

impl Order {
    fn workflow(&self) -> Workflow {
        match self {
            Self::Test => Workflow::Test,
            Self::Tune(_) => Workflow::Tune,
            Self::Datagen => Workflow::Datagen,
            Self::Race(_) => Workflow::Race,
            Self::Gauntlet(_) => Workflow::Gauntlet,
            Self::History(..) => Workflow::History,
            Self::Bisect(..) => Workflow::Bisect,
        }
    }
}

/// What the user calls a series, or else `usual`.
fn series_name(typed: &Settings, usual: &str) -> String {
    labels::clean(typed.name.as_deref().unwrap_or(usual))
}

/// The words of `text` as a shell would split them, each as a name and a value if it has both.
fn words(key: &str, text: &str) -> Result<Vec<(Option<String>, String)>, SubmitError> {
    let words = shlex::split(text).filter(|words| !words.is_empty());
    let words =
        words.ok_or_else(|| super::SettingError::new(key, "it is empty, or has an open quote"))?;
    let split = |word: String| match word.split_once('=') {
        Some((name, value)) => (Some(name.to_owned()), value.to_owned()),
        None => (None, word),
    };
    Ok(words.into_iter().map(split).collect())
}
