//! Named bundles of settings: Elomill's own, and those of an engine's project.

use std::time::Duration;

use elomill_arena::{Clock, Limit, OptionOrigin, Side, closest};

use super::options::{HASH, THREADS};
use super::{GoalSettings, SettingError, Settings, fold};
use crate::SubmitError;

/// The limit of a test that names none.
pub const DEFAULT_LIMIT: Limit = Limit::Clock(Clock {
    moves: None,
    base: Duration::from_secs(8),
    increment: Duration::from_millis(80),
});
const DEFAULT_PRESET: &str = "stc";
/// It is `stc` with the goal of `elomill speed`.
const SPEED_PRESET: &str = "speed";
/// With the bounds -1,4 these pass a patch of no worth as rarely as `stc` does, and fail it sooner.
const FAIL_EARLY: Option<[&str; 2]> = Some(["0.012", "0.2"]);

struct BuiltIn {
    name: &'static str,
    tc: &'static str,
    threads: &'static str,
    hash: &'static str,
    sprt: &'static str,
    /// Alpha and beta, unless they are the usual ones.
    rates: Option<[&'static str; 2]>,
}

#[rustfmt::skip]
const BUILT_IN: [BuiltIn; 8] = [
    BuiltIn { name: "stc", tc: "8+0.08", threads: "1", hash: "16", sprt: "0,5", rates: None },
    BuiltIn { name: "ltc", tc: "40+0.4", threads: "1", hash: "64", sprt: "0,5", rates: None },
    BuiltIn { name: "vstc", tc: "2+0.02", threads: "1", hash: "8", sprt: "0,10", rates: None },
    BuiltIn { name: "smp", tc: "5+0.05", threads: "4", hash: "64", sprt: "0,5", rates: None },
    BuiltIn { name: "stc-simplify", tc: "8+0.08", threads: "1", hash: "16", sprt: "-5,0", rates: None },
    BuiltIn { name: "ltc-simplify", tc: "40+0.4", threads: "1", hash: "64", sprt: "-5,0", rates: None },
    BuiltIn { name: "stc-fail-early", tc: "8+0.08", threads: "1", hash: "16", sprt: "-1,4", rates: FAIL_EARLY },
    BuiltIn { name: "ltc-fail-early", tc: "40+0.4", threads: "1", hash: "64", sprt: "-1,4", rates: FAIL_EARLY },
];

/// The name of each preset that needs no `elomill.toml`, and its settings in short.
pub fn built_in_presets() -> impl Iterator<Item = (&'static str, String)> {
    BUILT_IN.iter().map(|it| {
        let (tc, threads, hash, sprt) = (it.tc, it.threads, it.hash, it.sprt);
        let rates = (it.rates).map_or(String::new(), |[alpha, beta]| {
            format!(", α={alpha}, β={beta}")
        });
        (
            it.name,
            format!("{tc}, Threads={threads}, Hash={hash}, SPRT [{sprt}]{rates}"),
        )
    })
}

/// The test settings of an `elomill.toml`.
#[derive(Clone, Debug, Default)]
pub struct Presets {
    /// What holds for every test.
    pub defaults: Settings,
    /// What holds for a test that names the preset.
    pub named: Vec<(String, Settings)>,
}

impl Presets {
    /// The layers that lie under `typed`, combined.
    pub fn under(
        &self,
        typed: &Settings,
        warnings: &mut Vec<String>,
    ) -> Result<Settings, SubmitError> {
        let chooser = if typed.values.preset.is_some() {
            typed
        } else {
            &self.defaults
        };
        let name = chooser.values.preset.as_deref().unwrap_or(DEFAULT_PRESET);
        let own = self.own(name);
        let built_in = BUILT_IN.iter().find(|it| fold(it.name) == fold(name));
        let is_speed = own.is_none() && fold(name) == SPEED_PRESET;
        if own.is_none() && built_in.is_none() && !is_speed {
            return Err(match chooser.preset_position.clone() {
                Some(position) => position.error(self.unknown(name)).into(),
                None => self.unknown(name).into(),
            });
        }
        let own = own.cloned().unwrap_or_default();
        let has_limit = |layer: &Settings| layer.terms(Side::Dev).limit.is_some();
        if typed.values.preset.is_some()
            && built_in.is_some()
            && has_limit(&self.defaults)
            && !(has_limit(typed) || has_limit(&own))
        {
            warnings.push(format!(
                "the limit at the top of elomill.toml replaces that of the preset {name}; \
                 move it to [presets.{DEFAULT_PRESET}] if it is not meant for every test"
            ));
        }
        let GoalSettings {
            bounds,
            alpha,
            beta,
            ..
        } = self.defaults.goal;
        if built_in.is_some_and(|it| it.rates.is_some())
            && (bounds.is_some() || alpha.or(beta).is_some())
        {
            warnings.push(format!(
                "the bounds or rates at the top of elomill.toml replace those of the preset {name}, \
                 which changes its false-pass rate; move them to [presets.{DEFAULT_PRESET}]"
            ));
        }
        let built_in = built_in.unwrap_or(&BUILT_IN[0]).settings()?;
        let mut lower = own.over(self.defaults.clone()).over(built_in);
        if is_speed {
            lower.goal = GoalSettings::speed();
        }
        if let Some(usual) = typed.default_length {
            lower.goal = usual.under(typed.goal, lower.goal, typed.names_preset())?;
        }
        Ok(lower)
    }

    /// The file's table for this preset.
    pub fn own(&self, name: &str) -> Option<&Settings> {
        let found = self.named.iter().find(|(own, _)| fold(own) == fold(name))?;
        Some(&found.1)
    }

    /// The file's table for the preset of these complete `settings`.
    pub fn chosen_by(&self, settings: &Settings) -> Option<&Settings> {
        self.own(settings.values.preset.as_deref().unwrap_or(DEFAULT_PRESET))
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|known| fold(known) == fold(name))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let own = self.named.iter().map(|(name, _)| name.as_str());
        own.chain(BUILT_IN.iter().map(|preset| preset.name))
            .chain([SPEED_PRESET])
    }

    pub fn unknown(&self, typed: &str) -> SettingError {
        let mut names: Vec<&str> = self.names().collect();
        names.sort_unstable();
        names.dedup();
        let guess = closest(typed, names.iter().copied());
        let guess = guess.map_or(".".to_owned(), |name| format!("; did you mean `{name}`?"));
        let names = names.join(", ");
        let problem = format!("there is no preset {typed:?}{guess} The presets are {names}");
        SettingError::new("preset", problem)
    }
}

impl BuiltIn {
    fn settings(&self) -> Result<Settings, SettingError> {
        let entries = [
            ("tc", self.tc),
            ("sprt", self.sprt),
            (THREADS, self.threads),
            (HASH, self.hash),
        ];
        let rates = ["alpha", "beta"]
            .into_iter()
            .zip(self.rates.into_iter().flatten());
        let mut settings = Settings::of(entries.into_iter().chain(rates))?;
        for option in &mut settings.shared_terms.options.0 {
            // An engine with no Threads option must not pass a test of several threads on one.
            if option.name == HASH || self.threads == "1" {
                option.origin = OptionOrigin::Default;
            }
        }
        Ok(settings)
    }
}
