//! The settings as flags, for the commands that submit work.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, ValueHint};
use elomill_submit::{KEYS, Key, Settings, ValueKind, Workflow};

/// A flag for each setting, as it was typed. `WORKFLOW` is the [`Workflow`] whose help it is in.
pub struct Flags<const WORKFLOW: u8>(Vec<(&'static str, String)>);

impl<const WORKFLOW: u8> Flags<WORKFLOW> {
    /// The flags over the settings of a test file.
    pub fn over(self, file: Option<&Path>) -> anyhow::Result<Settings> {
        let mut flags = Settings::default();
        for (key, value) in &self.0 {
            let set = flags.set(key, value, Path::new("."));
            set.map_err(|error| anyhow::anyhow!("--{}: {}", error.key(), error.problem()))?;
        }
        Ok(flags.over(file.map(Settings::read).transpose()?.unwrap_or_default()))
    }
}

fn flag(key: &'static Key) -> Arg {
    let flag = Arg::new(key.name)
        .long(key.name)
        .help(key.help)
        .help_heading(key.heading);
    // Bounds such as -1.75,0.25 start with a hyphen, and a wrong -1+1 should get the parser's message.
    let valued = |flag: Arg, name| {
        flag.value_name(name)
            .value_hint(hint(name))
            .allow_hyphen_values(true)
    };
    match key.value {
        ValueKind::Switch => flag
            .action(ArgAction::Set)
            .num_args(0)
            .default_missing_value("true"),
        ValueKind::One(name) => valued(flag, name),
        ValueKind::Repeatable(name) => valued(flag, name).action(ArgAction::Append),
    }
}

/// Keeps shells from offering file names for a value that is no path.
fn hint(placeholder: &str) -> ValueHint {
    let paths = ["FILE", "FOLDER", "DIR", "PATH", "PROGRAM"];
    if paths.iter().any(|word| placeholder.contains(word)) {
        ValueHint::AnyPath
    } else {
        ValueHint::Other
    }
}

impl<const WORKFLOW: u8> clap::Args for Flags<WORKFLOW> {
    /// A flag of another command is only hidden, so that it is refused with a reason.
    fn augment_args(command: clap::Command) -> clap::Command {
        let is_taken = |key| Workflow::from_repr(WORKFLOW).is_some_and(|it| it.takes(key));
        command.args(KEYS.iter().map(|key| flag(key).hide(!is_taken(key))))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl<const WORKFLOW: u8> clap::FromArgMatches for Flags<WORKFLOW> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = KEYS.iter().flat_map(|key| {
            let values = matches.get_many::<String>(key.name).into_iter().flatten();
            values.map(|value| (key.name, value.clone()))
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
