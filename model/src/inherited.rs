//! What a clone takes over from its original.

use elomill_arena::Variant;

use crate::{Frozen, Goal, Spec};

impl Spec {
    /// Whether it is a plain match, of which a clone can be made.
    pub fn can_be_cloned(&self) -> bool {
        self.goal.compares()
    }

    /// The settings that a clone has unless it is given others, by their keys. Its engines'
    /// options and its files are passed on too.
    #[doc(hidden)]
    pub fn inherited_settings(&self, frozen: &Frozen) -> Vec<(&'static str, String)> {
        let (engines, rules) = (&self.setup.engines, self.setup.rules);
        let timeouts = self.setup.timeouts;
        let or_off = |rule: Option<String>| rule.unwrap_or_else(|| "off".to_owned());
        let mut settings = vec![
            ("name", self.name.clone()),
            ("dev-tc", engines.dev.limit.to_string()),
            ("base-tc", engines.base.limit.to_string()),
            ("weight", self.weight.to_string()),
            ("chess960", (rules.variant == Variant::Chess960).to_string()),
            (
                "resign",
                or_off(frozen.resign(rules).map(|it| it.to_string())),
            ),
            ("draw", or_off(rules.draw.map(|it| it.to_string()))),
            (
                "max-moves",
                or_off(rules.max_moves.map(|it| it.to_string())),
            ),
            ("time-margin", timeouts.time_margin.as_millis().to_string()),
            (
                "move-timeout",
                timeouts.move_timeout.as_secs_f64().to_string(),
            ),
            (
                "startup-timeout",
                timeouts.startup_timeout.as_secs_f64().to_string(),
            ),
        ];
        let games = self.goal.max_pairs().map(|it| (2 * it.get()).to_string());
        let key = self.goal.fixed_pairs().map_or("max-games", |_| "games");
        settings.extend(games.map(|games| (key, games)));
        if let Goal::Precision { precision, .. } = self.goal {
            settings.push(("precision", precision.error().to_string()));
        }
        if let Some(sprt) = self.goal.sprt() {
            settings.extend([
                ("sprt", sprt.bounds().to_string()),
                ("alpha", sprt.alpha().to_string()),
                ("beta", sprt.beta().to_string()),
                ("model", sprt.model().to_string()),
            ]);
        }
        settings.retain(|(_, value)| !value.trim().is_empty());
        settings
    }
}
