//! Keeping an engine's `elomill.toml` from giving odds that nobody asked for.

use elomill_arena::{Side, Sides};

use super::{Presets, Settings, built_in_presets, fold, resource_named};
use crate::SubmitError;

pub const ODDS_LEFT_OUT: &str = "elomill.toml would give the two sides different terms, so its \
    settings for one side are left out. To give odds, use flags, a test file or a preset of a new name";

impl Presets {
    /// These presets, which give odds only if `typed` names one of the engine's own for that. The
    /// file comes from the code under test, so a change to it must not decide the result.
    pub fn without_unasked_odds(
        &self,
        typed: &Settings,
        warnings: &mut Vec<String>,
    ) -> Result<Self, SubmitError> {
        let gives_odds = |presets: &Self| {
            let lower = presets.under(typed, &mut Vec::new());
            lower.map(|lower| lower.gives_odds())
        };
        let mut presets = self.clone();
        if !gives_odds(self)? {
            return Ok(presets);
        }
        presets.defaults.forget_sides();
        for (name, preset) in &mut presets.named {
            let is_built_in = built_in_presets().any(|(known, _)| fold(known) == fold(name));
            if is_built_in || !typed.names_preset() {
                preset.forget_sides();
            }
        }
        warnings.push(match &typed.values.preset {
            Some(name) if gives_odds(&presets)? => {
                format!("the preset {name} of elomill.toml gives the two sides different terms")
            }
            _ => ODDS_LEFT_OUT.to_owned(),
        });
        Ok(presets)
    }
}

impl Settings {
    /// Whether the limits, threads or hash differ, or base alone is changed. Other options for dev
    /// alone are no odds, since its code could do the same.
    fn gives_odds(&self) -> bool {
        let Sides { dev, base } = Sides::from_fn(|side| self.terms(side));
        let mut own = dev
            .options
            .0
            .iter()
            .filter(|it| !base.options.0.contains(it));
        dev.limit != base.limit
            || own.any(|option| resource_named(&option.name).is_some())
            || base.options.0.iter().any(|it| !dev.options.0.contains(it))
            || (base.network.is_some() && base.network != dev.network)
            || self.programs.base.patch.is_some()
    }

    fn forget_sides(&mut self) {
        self.own_terms = Sides::default();
        self.programs[Side::Base].patch = None;
    }
}
