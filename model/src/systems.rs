//! The operating systems on which an engine builds.

use std::fmt;

use elomill_proto::{Invalid, validate::line};

/// Each system as a platform names it, as people write it, and as `uname` and `OpenBench` do.
const NAMES: [[&str; 3]; 3] = [
    ["linux", "Linux", "Linux"],
    ["windows", "Windows", "Windows"],
    ["macos", "macOS", "Darwin"],
];

/// The first parts of platforms, such as `linux`. None at all stands for any system.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Systems(pub Vec<String>);

impl Systems {
    /// Adds one, by a name that a person has typed.
    pub fn add(&mut self, typed: &str) -> Result<(), String> {
        let is_meant = |names: &&[&str; 3]| names.iter().any(|it| it.eq_ignore_ascii_case(typed));
        let unknown = || format!("{typed:?} is not one of linux, windows and macos");
        let [name, ..] = NAMES.iter().find(is_meant).ok_or_else(unknown)?;
        crate::add_new(&mut self.0, [(*name).to_owned()]);
        Ok(())
    }

    /// Whether it includes the system of a platform such as `linux-x86_64`.
    pub fn allows(&self, platform: &str) -> bool {
        let system = platform.split('-').next();
        self.0.is_empty() || self.0.iter().any(|it| Some(it.as_str()) == system)
    }

    /// Those that both allow, unless there are none.
    pub fn shared_with(&self, other: &Self) -> Option<Self> {
        if self.0.is_empty() {
            return Some(other.clone());
        }
        let mut shared = self.0.clone();
        shared.retain(|it| other.allows(it));
        (!shared.is_empty()).then_some(Self(shared))
    }
}

/// As in `Linux or Windows`.
impl fmt::Display for Systems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.0.iter().map(|name| {
            let known = NAMES.iter().find(|it| it[0] == name);
            known.map_or(name.as_str(), |it| it[1])
        });
        f.write_str(&names.collect::<Vec<_>>().join(" or "))
    }
}

impl TryFrom<Vec<String>> for Systems {
    type Error = Invalid;

    fn try_from(names: Vec<String>) -> Result<Self, Invalid> {
        let names = names.into_iter().map(|name| line("system", name));
        names.collect::<Result<_, _>>().map(Self)
    }
}
