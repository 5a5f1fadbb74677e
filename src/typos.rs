//! Advice on words that are known from other tools, where clap's guess by spelling misleads.

use std::env;

use clap::CommandFactory;
use clap::error::{ContextKind, ContextValue};

use crate::commands::Cli;

/// What people type, and the command or flag that they want.
const MEANINGS: [(&str, &str); 7] = [
    ("run", "test"),
    ("status", "list"),
    ("--bench", "--dev-bench"),
    ("--elo0", "--sprt"),
    ("--elo1", "--sprt"),
    ("-j", "--concurrency"),
    ("--threads", "--concurrency"),
];

/// Replaces clap's tips, if there is a better one.
pub fn correct(mut error: clap::Error) -> clap::Error {
    let typed = error
        .get(ContextKind::InvalidSubcommand)
        .or(error.get(ContextKind::InvalidArg));
    if let Some(tip) = typed.and_then(|typed| tip(&typed.to_string())) {
        error.remove(ContextKind::SuggestedSubcommand);
        error.remove(ContextKind::SuggestedArg);
        // The usage line repeats clap's guess.
        error.remove(ContextKind::Usage);
        let tips = ContextValue::StyledStrs(vec![tip.into()]);
        error.insert(ContextKind::Suggested, tips);
    }
    error
}

fn tip(typed: &str) -> Option<String> {
    let first_word = env::args_os().nth(1)?;
    if first_word == "stats" && typed.parse::<u64>().is_ok() {
        return Some(format!("`elomill show {typed}` gives a test's statistics"));
    }
    let (_, meant) = MEANINGS.into_iter().find(|&(word, _)| word == typed)?;
    let exists = match meant.strip_prefix("--") {
        Some(long) => Cli::command()
            .find_subcommand(first_word)?
            .get_arguments()
            .any(|flag| flag.get_long() == Some(long)),
        None => first_word == typed,
    };
    exists.then(|| format!("did you mean '{meant}'?"))
}
