//! How pull requests are tested: the `[pull-requests]` table of their target's `elomill.toml`.

use crate::settings::fold;

const MAX_STAGES: usize = 6;

/// What a branch asks of the pull requests that are aimed at it. A chain is a list of presets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PullRequestRules {
    /// The chain that must pass, unless a label names another.
    pub gate: Option<Vec<String>>,
    /// Whether a chain starts with no command.
    pub automatic: Option<bool>,
    /// Whether a request whose bench equals base's passes with no games.
    pub same_bench_passes: Option<bool>,
    /// The chain that each label starts.
    pub labels: Vec<(String, Vec<String>)>,
}

impl PullRequestRules {
    /// The chain that `label` starts.
    pub fn chain_of(&self, label: &str) -> Option<&[String]> {
        let found = self.labels.iter().find(|it| fold(&it.0) == fold(label))?;
        Some(&found.1)
    }
}

/// The presets of a chain such as `stc,ltc`. Settings are refused, since they could loosen bounds.
pub fn read_chain(text: &str) -> Result<Vec<String>, String> {
    let words = text.split(|c: char| c == ',' || c.is_whitespace());
    let names: Vec<_> = words
        .filter(|it| !it.is_empty())
        .map(str::to_lowercase)
        .collect();
    let is_name = |name: &String| {
        name.len() <= 64
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "._-+".contains(c))
    };
    if (1..=MAX_STAGES).contains(&names.len()) && names.iter().all(is_name) {
        return Ok(names);
    }
    Err(format!(
        "a chain is 1 to {MAX_STAGES} names of presets, such as stc,ltc, with no settings"
    ))
}
