//! Work of any kind from the dashboard or the API.

use elomill_arena::Side;
use elomill_model::{FileKind, FrozenWork, Test};
use elomill_proto::{BlobStore, TestId};
use strum::VariantArray;

use super::settings::{RepoAddress, parse};
use super::{
    Library, Placement, PullRequest, Registration, Scope, SettingError, Settings, SubmitError,
    WorkRequest, Workflow, ends_of_range, prepare,
};

/// The keys for what a command takes as its name and its arguments.
pub const KIND: &str = "kind";
pub const ENTRANTS: &str = "entrants";
pub const RANGE: &str = "range";
/// The commits that a review or a preview has shown, which hold even after a push.
const COMMIT_KEYS: [(&str, Side); 2] = [("dev-commit", Side::Dev), ("base-commit", Side::Base)];
const FULL_HASH_CHARS: usize = 40;

/// Settings from a form.
#[derive(Debug)]
pub struct FormSettings {
    pub(super) settings: Settings,
    request: WorkRequest,
    files: Vec<(FileKind, String)>,
}

/// The work that a form asks for, and what to tell the user before it starts.
pub type Submission = (FrozenWork, Vec<String>);

impl Workflow {
    /// The kind that a form names; by default, a test. Internal to Elomill.
    #[doc(hidden)]
    pub fn of_form(kind: Option<&str>) -> Result<Self, SettingError> {
        kind.map_or(Ok(Self::Test), parse::choice)
            .map_err(|problem| SettingError::new(KIND, problem))
    }

    /// The key that holds its command's arguments, if it has any. Internal to Elomill.
    #[doc(hidden)]
    pub fn arguments_key(self) -> Option<&'static str> {
        match self {
            Self::Test | Self::Tune | Self::Datagen | Self::Speed => None,
            Self::Race | Self::Gauntlet | Self::Tournament => Some(ENTRANTS),
            Self::History | Self::Bisect => Some(RANGE),
        }
    }
}

impl FormSettings {
    /// Reads the values for new work on the first engine of `registry`.
    pub fn read(typed: &[(&str, &str)], registry: Vec<Registration>) -> Result<Self, SettingError> {
        let value = |key| typed.iter().find(|it| it.0 == key).map(|it| it.1);
        let kind = Workflow::of_form(value(KIND))?;
        let mut form = Self::new(request(kind, kind.arguments_key().and_then(value))?);
        for &(name, value) in typed {
            if let Some((_, side)) = COMMIT_KEYS
                .iter()
                .find(|it| it.0 == name && kind.arguments_key().is_none())
            {
                if value.len() < FULL_HASH_CHARS || !value.chars().all(|c| c.is_ascii_hexdigit()) {
                    return Err(SettingError::new(name, "give the full hash of a commit"));
                }
                form.settings.programs[*side].commit = Some(value.to_owned());
            } else if name != KIND && Some(name) != kind.arguments_key() {
                if Workflow::VARIANTS
                    .iter()
                    .any(|it| it.arguments_key() == Some(name))
                {
                    return Err(SettingError::new(
                        name,
                        format!("the kind {kind} has no use for it"),
                    ));
                }
                form.set(Scope::Form, &registry, name, value)?;
            }
        }
        form.settings.values.repo = registry.first().cloned().map(RepoAddress::Registered);
        form.settings.registry = registry;
        Ok(form)
    }

    /// Makes a pull request the subject of a test.
    #[must_use]
    pub fn about(mut self, pull: PullRequest) -> Self {
        self.request = WorkRequest::PullRequest(pull);
        self
    }

    /// Reads the values in which a clone differs from its original.
    pub fn read_for_clone(typed: &[(&str, &str)]) -> Result<Self, SettingError> {
        let mut form = Self::new(WorkRequest::Test);
        for &(name, value) in typed {
            form.set(Scope::Cloned, &[], name, value)?;
        }
        Ok(form)
    }

    fn new(request: WorkRequest) -> Self {
        Self {
            settings: Settings::default(),
            request,
            files: Vec::new(),
        }
    }

    fn set(
        &mut self,
        scope: Scope,
        registry: &[Registration],
        name: &str,
        value: &str,
    ) -> Result<(), SettingError> {
        let key = self.settings.set_from_form(scope, registry, name, value)?;
        let kind = key
            .file_kind()
            .filter(|_| !value.eq_ignore_ascii_case("off"));
        self.files.extend(kind.map(|kind| (kind, value.to_owned())));
        Ok(())
    }

    /// The kind and name of each file that was chosen from the library.
    pub fn wanted_files(&self) -> &[(FileKind, String)] {
        &self.files
    }

    /// The tune that [`Self::prepare`] needs.
    pub fn earlier_tune(&self) -> Option<TestId> {
        self.settings.values.from
    }

    /// Makes the work from temporary clones of the repositories.
    pub fn prepare(
        mut self,
        earlier: Option<Test>,
        blobs: &BlobStore,
        library: &dyn Library,
    ) -> Result<Submission, SubmitError> {
        if let WorkRequest::Tune(slot) = &mut self.request {
            *slot = earlier.map(Box::new);
        }
        prepare(
            self.request,
            self.settings,
            Placement::Remote,
            blobs,
            Some(library),
        )
    }
}

fn request(kind: Workflow, arguments: Option<&str>) -> Result<WorkRequest, SettingError> {
    let range = || {
        ends_of_range(arguments.unwrap_or_default())
            .map_err(|problem| SettingError::new(RANGE, problem))
    };
    let entrants = || {
        let lines = arguments.unwrap_or_default().lines().map(str::trim);
        let lines: Vec<_> = lines
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect();
        // Each is fetched before the series is checked, so a long list is refused here.
        match lines.len() {
            1..=elomill_model::MAX_ENTRANTS => Ok(lines),
            _ => Err(SettingError::new(
                ENTRANTS,
                format!("give from 1 to {}, one a line", elomill_model::MAX_ENTRANTS),
            )),
        }
    };
    Ok(match kind {
        Workflow::Test => WorkRequest::Test,
        Workflow::Tune => WorkRequest::Tune(None),
        Workflow::Speed => WorkRequest::Speed,
        Workflow::Datagen => WorkRequest::Datagen,
        Workflow::Race => WorkRequest::Race(entrants()?),
        Workflow::Gauntlet => WorkRequest::Gauntlet(entrants()?),
        Workflow::Tournament => WorkRequest::Tournament(entrants()?),
        Workflow::History => range().map(|(start, end)| WorkRequest::History(start, end))?,
        Workflow::Bisect => range().map(|(good, bad)| WorkRequest::Bisect(good, bad))?,
    })
}
