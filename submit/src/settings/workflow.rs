//! The kinds of work, and the settings that only some of them take.

use std::path::Path;

use elomill_arena::Side;

use super::key::Group;
use super::{DefaultLength, Key, Scope, SettingError, Settings, resource_named};

/// A command that submits work.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::FromRepr, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
#[non_exhaustive]
pub enum Workflow {
    /// Dev against base.
    Test,
    /// A search for better values of options.
    Tune,
    /// Self-play, to train on.
    Datagen,
    /// Variants against base, until one passes.
    Race,
    /// Dev against several opponents.
    Gauntlet,
    /// The commits of a range against base.
    History,
    /// A search for the commit that lost Elo.
    Bisect,
    /// Each engine against each other.
    #[doc(hidden)]
    Tournament,
    /// The speed of dev's bench against base's.
    #[doc(hidden)]
    Speed,
}

impl Workflow {
    /// Whether this setting means anything to it.
    pub fn takes(self, key: &Key) -> bool {
        match key.group {
            Group::All => true,
            Group::Paired => self != Self::Datagen,
            group => self.groups().contains(&group),
        }
    }

    /// The settings that it takes, besides those that all kinds of work take.
    fn groups(self) -> &'static [Group] {
        use Group::{Base, DevProgram, DevTerms, Games, MaxGames, Precision, Sprt, Stages};
        match self {
            Self::Test => &[
                DevProgram, DevTerms, Base, Sprt, Games, Precision, MaxGames, Stages,
            ],
            Self::Speed => &[DevProgram, DevTerms, Base, Stages, Group::Speed],
            Self::Tune => &[DevProgram, DevTerms, Games, Stages, Group::Tune],
            Self::Datagen => &[DevProgram, DevTerms, Games, Group::Datagen],
            Self::Race => &[DevProgram, DevTerms, Base, Sprt, MaxGames, Group::Race],
            Self::Gauntlet => &[DevProgram, DevTerms, Base, Games, Precision, MaxGames],
            Self::History => &[DevTerms, Base, Games, Precision, MaxGames],
            // A bisection compares the commits with each other, so all play on the same terms.
            Self::Bisect => &[Sprt, MaxGames],
            // What is given for dev holds for each entrant that says nothing else.
            Self::Tournament => &[DevProgram, DevTerms, Games, Precision, MaxGames],
        }
    }
}

impl Settings {
    /// Refuses a setting that `workflow` would ignore.
    pub(crate) fn check_for(&self, workflow: Workflow) -> Result<(), SettingError> {
        let (dev, base) = (&self.programs.dev, &self.programs.base);
        // Self-play takes no base, but one that equals dev does no harm.
        let takes_dev = workflow.groups().contains(&Group::DevProgram);
        let only_repeats_dev = |name| match name {
            "base" => takes_dev && dev.revision == base.revision,
            "base-cmd" => takes_dev && dev.executable == base.executable,
            _ => false,
        };
        let mut unused = self
            .given
            .iter()
            .filter(|key| !workflow.takes(key) && !only_repeats_dev(key.name));
        unused.next().map_or(Ok(()), |key| {
            let problem = format!("`elomill {workflow}` has no use for it; leave it out");
            Err(SettingError::new(key.name, problem))
        })
    }

    /// Refuses terms for base alone, which plays on dev's.
    pub(crate) fn check_for_self_play(&self) -> Result<(), SettingError> {
        let is_for_base =
            |key: &&&Key| key.group == Group::Base && key.scopes.contains(&Scope::Stage);
        self.given.iter().find(is_for_base).map_or(Ok(()), |key| {
            let problem = "the sides differ only in the tuned values; leave it out";
            Err(SettingError::new(key.name, problem))
        })
    }

    /// One layer from pairs of a key and its value.
    pub(crate) fn of<'a>(
        entries: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, SettingError> {
        let mut settings = Self::default();
        for (key, value) in entries {
            settings.set(key, value, Path::new("."))?;
        }
        Ok(settings)
    }

    /// The same engines and rules, with the limits, goal, threads and hash left to a preset.
    pub(crate) fn for_next_stage(&self) -> Self {
        let mut next = self.clone();
        for side in [None, Some(Side::Dev), Some(Side::Base)] {
            let terms = next.terms_mut(side);
            terms.limit = None;
            (terms.options.0).retain(|option| resource_named(&option.name).is_none());
        }
        next.values.preset = None;
        Self {
            goal: super::GoalSettings::default(),
            preset_position: None,
            ..next
        }
    }

    /// Only the limit, threads, hash and goal that both sides share, which a built-in preset sets.
    pub(crate) fn in_place_of_preset(&self) -> Self {
        let mut shared_terms = self.shared_terms.clone();
        shared_terms.network = None;
        (shared_terms.options.0).retain(|option| resource_named(&option.name).is_some());
        Self {
            shared_terms,
            goal: self.goal,
            ..Self::default()
        }
    }

    /// With dev on both sides.
    pub(crate) fn mirrored(mut self) -> Self {
        self.programs.base = self.programs.dev.clone();
        self.project_networks
            .base
            .clone_from(&self.project_networks.dev);
        let terms = self.terms(Side::Dev);
        self.own_terms = elomill_arena::Sides::from_fn(|_| terms.clone());
        self
    }

    /// Replaces the SPRT of a preset by `length`, for work that is never an SPRT.
    pub(crate) fn with_default_length(mut self, length: DefaultLength) -> Self {
        self.default_length = Some(length);
        self
    }

    /// As a test of speed, whatever its preset.
    pub(crate) fn for_speed(mut self) -> Self {
        self.goal = self.goal.over(super::GoalSettings::speed());
        self
    }

    /// Whether it gives a side a limit or a UCI option.
    pub(crate) fn has_search_terms(&self) -> bool {
        let mut all = Side::BOTH.into_iter().map(|side| self.terms(side));
        all.any(|terms| terms.limit.is_some() || !terms.options.0.is_empty())
    }

    /// The kind of work whose settings a stage with these may have.
    pub(crate) fn workflow_of_stage(&self) -> Workflow {
        self.goal
            .seconds
            .map_or(Workflow::Test, |_| Workflow::Speed)
    }

    /// The name that was given, or else `default`.
    pub(crate) fn name_or(&self, default: &str) -> String {
        crate::labels::clean(self.values.name.as_deref().unwrap_or(default))
    }

    pub(crate) fn names_preset(&self) -> bool {
        self.values.preset.is_some()
    }
}
