//! The presets that the form offers for an engine.

use elomill_arena::Side;

use crate::settings::{DEFAULT_LIMIT, RepoAddress, fold};
use crate::source::Repository;
use crate::{Registration, Settings, SubmitError, built_in_presets};

/// The built-in presets that are offered beside an engine's own.
const USUAL: [&str; 2] = ["stc", "ltc"];

impl Registration {
    /// The name of each, and its settings in short, as the main branch has them. It clones the
    /// repository.
    pub fn presets(&self) -> Result<Vec<(String, String)>, SubmitError> {
        let repository = Repository::open(Some(&RepoAddress::Registered(self.clone())))?;
        let presets = repository.main_project()?.presets;
        let own: Vec<_> = presets
            .named
            .iter()
            .map(|(name, _)| name.as_str())
            .collect();
        let built_in = built_in_presets().map(|(name, _)| name);
        let mut names: Vec<_> = built_in
            .filter(|name| own.is_empty() || USUAL.contains(name))
            .collect();
        names.extend(
            own.iter()
                .filter(|name| !USUAL.contains(&fold(name).as_str())),
        );
        let describe = |name: &str| {
            let settings = presets.under(&Settings::of([("preset", name)])?, &mut Vec::new())?;
            let terms = settings.terms(Side::Dev);
            let mut parts = vec![terms.limit.unwrap_or(DEFAULT_LIMIT).to_string()];
            let options = terms.options.0.iter();
            parts.extend(
                options.filter_map(|it| Some(format!("{}={}", it.name, it.value.as_ref()?))),
            );
            let sprt = settings
                .goal
                .resolve(&mut Vec::new())
                .ok()
                .and_then(|goal| goal.sprt());
            parts.extend(sprt.map(|sprt| format!("SPRT {}", sprt.bounds())));
            Ok((name.to_owned(), parts.join(", ")))
        };
        names.into_iter().map(describe).collect()
    }
}
