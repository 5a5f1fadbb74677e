//! The kinds of work, and the settings that only some of them take.

use std::path::{Path, PathBuf};

use elomill_arena::Side;
use elomill_proto::TestId;

use super::values::{self, parsed, switch, whole};
use super::{Key, SettingError, Settings, UsualLength, once, resource_named};

const MAX_RANDOM_PLIES: u64 = 100;

/// A command that submits work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::FromRepr)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
#[non_exhaustive]
pub enum Workflow {
    /// Dev against base.
    Test,
    /// SPSA.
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
}

/// As far as one layer gives them.
#[derive(Clone, Debug, Default)]
pub struct WorkflowSettings {
    pub then: Vec<String>,
    pub params: Option<PathBuf>,
    pub freeze: Vec<String>,
    pub from: Option<TestId>,
    pub genfens: Option<bool>,
    pub genfens_args: Option<String>,
    pub random_plies: Option<u32>,
    pub out: Option<PathBuf>,
    pub hold_alpha: Option<bool>,
}

impl Workflow {
    /// Whether this setting means anything to it.
    pub fn takes(self, key: &Key) -> bool {
        use Workflow::{Bisect, Datagen, Gauntlet, History, Race, Test, Tune};
        let side = key.split().0.or((key.name == "base").then_some(Side::Base));
        let takers: &[Self] = match (key.heading, key.name) {
            ("Tuning", _) => &[Tune],
            ("Data", _) => &[Datagen],
            ("Race", _) => &[Race],
            (_, "then") => &[Test, Tune],
            (_, "sprt" | "alpha" | "beta" | "model") => &[Test, Race, Bisect],
            (_, "games") => &[Test, Tune, Datagen, Gauntlet, History],
            (_, "precision") => &[Test, Gauntlet, History],
            (_, "max-games") => &[Test, Race, Gauntlet, History, Bisect],
            (_, "dev" | "dev-cmd" | "dev-bench") => &[Test, Tune, Datagen, Race, Gauntlet],
            // A bisection compares the commits with each other, so all play on the same terms.
            _ if side == Some(Side::Dev) => &[Test, Tune, Datagen, Race, Gauntlet, History],
            _ if side == Some(Side::Base) => &[Test, Race, Gauntlet, History],
            _ => return true,
        };
        takers.contains(&self)
    }
}

impl Settings {
    /// Refuses a setting that `workflow` would ignore.
    pub(crate) fn check_for(&self, workflow: Workflow) -> Result<(), SettingError> {
        let (dev, base) = (&self.programs.dev, &self.programs.base);
        let is_self_play = matches!(workflow, Workflow::Tune | Workflow::Datagen);
        let only_repeats_dev = |name| match name {
            "base" => is_self_play && dev.revision == base.revision,
            "base-cmd" => is_self_play && dev.executable == base.executable,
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
            terms.options.forget_resources();
        }
        Self {
            goal: super::GoalSettings::default(),
            preset: None,
            preset_place: None,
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
        let terms = self.terms(Side::Dev);
        self.own_terms = elomill_arena::Sides::from_fn(|_| terms.clone());
        self
    }

    /// For work that is never an SPRT.
    pub(crate) fn usually(mut self, length: UsualLength) -> Self {
        self.usual_length = Some(length);
        self
    }

    pub(crate) fn names_preset(&self) -> bool {
        self.preset.is_some()
    }
}

impl WorkflowSettings {
    pub(super) fn assign(&mut self, name: &str, text: &str, folder: &Path) -> Result<(), String> {
        match name {
            "then" => self.then.push(text.to_owned()),
            "freeze" => self
                .freeze
                .extend(text.split(',').map(|name| name.trim().to_owned())),
            "params" => once(&mut self.params, values::path(text, folder))?,
            "from" => once(
                &mut self.from,
                parsed(text).map_err(|_| format!("{text:?} is not the number of a tune"))?,
            )?,
            "genfens" => once(&mut self.genfens, switch(text)?)?,
            "genfens-args" => once(&mut self.genfens_args, text.to_owned())?,
            "random-plies" => {
                let plies = Some(whole(text)?)
                    .filter(|&plies| plies <= MAX_RANDOM_PLIES)
                    .and_then(|plies| plies.try_into().ok());
                once(
                    &mut self.random_plies,
                    plies.ok_or(format!("it may be {MAX_RANDOM_PLIES} at most"))?,
                )?;
            }
            "out" => once(&mut self.out, values::path(text, folder))?,
            _ => once(&mut self.hold_alpha, switch(text)?)?,
        }
        Ok(())
    }

    pub(super) fn over(self, lower: Self) -> Self {
        let or = |own: Vec<String>, lower| if own.is_empty() { lower } else { own };
        Self {
            then: or(self.then, lower.then),
            params: self.params.or(lower.params),
            freeze: or(self.freeze, lower.freeze),
            from: self.from.or(lower.from),
            genfens: self.genfens.or(lower.genfens),
            genfens_args: self.genfens_args.or(lower.genfens_args),
            random_plies: self.random_plies.or(lower.random_plies),
            out: self.out.or(lower.out),
            hold_alpha: self.hold_alpha.or(lower.hold_alpha),
        }
    }
}
