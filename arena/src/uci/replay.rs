//! A shell command that repeats a search outside Elomill.

use super::tail::TAIL_BYTES;
use crate::{EngineCommand, record::MAX_EVIDENCE_BYTES};
use std::borrow::Cow;

/// What is left of the limit on evidence after stderr, the transcript and the summary. The first
/// two can each triple in size when invalid bytes are replaced.
const MAX_REPLAY_BYTES: usize = MAX_EVIDENCE_BYTES - 7 * TAIL_BYTES;

/// A POSIX shell command that starts `engine`, sends it `lines` and prints its output up to the
/// best move, then its exit status.
pub(super) fn command<'a>(engine: &EngineCommand, lines: impl Iterator<Item = &'a str>) -> String {
    let [program, working_dir] =
        [&engine.program, &engine.working_dir].map(|path| quote(&path.to_string_lossy()));
    let variables = (engine.env.iter()).map(|(name, value)| format!("{name}={}", quote(value)));
    let words = (variables.chain([program])).chain(engine.args.iter().map(|word| quote(word)));
    let program = words.collect::<Vec<_>>().join(" ");
    let lines = lines.map(quote).collect::<Vec<_>>().join(" ");
    // Engines give up a search when their input ends, so a named pipe holds it open until `sed`
    // has seen the move or the engine's end.
    let command = format!(
        "(cd {working_dir} && f=$(mktemp -u) && mkfifo \"$f\" && \
         {{ trap '' PIPE; printf '%s\\n' {lines}; cat \"$f\"; rm \"$f\"; echo quit; }} \
         2>/dev/null | \
         {{ {program}; echo \"exit status $?\" >&2; }} | \
         {{ sed '/^[[:space:]]*bestmove/q'; : >\"$f\"; cat; }})"
    );
    if command.len() <= MAX_REPLAY_BYTES {
        command
    } else {
        "# The options and moves are too long to repeat here.".to_owned()
    }
}

fn quote(word: &str) -> String {
    // Only NUL cannot be quoted, and it is in no path that ran and no line that was sent.
    shlex::try_quote(word)
        .map(Cow::into_owned)
        .unwrap_or_default()
}
