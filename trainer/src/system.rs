//! The cores and the terminal.

use std::io::{IsTerminal, Write, stderr};
use std::num::NonZeroUsize;
use std::thread;

use elomill_arena::in_parallel;

/// Those that were asked for, but no more than the cores.
pub fn threads(asked: Option<NonZeroUsize>) -> usize {
    let cores = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    asked.map_or(cores, |asked| asked.min(cores)).get()
}

/// A note that the next one overwrites. A log gets none.
pub fn progress(text: std::fmt::Arguments<'_>) {
    if stderr().is_terminal() {
        note(format_args!("{text}\r"));
    }
}

/// Like `eprint!`, which would panic if stderr were closed.
pub fn note(text: std::fmt::Arguments<'_>) {
    _ = stderr().write_fmt(text);
}

/// Shares the items evenly among a thread for each of `states`, and keeps their order.
pub fn map_on_threads<State: Send, Item: Sync, T: Send>(
    states: &mut [State],
    items: &[Item],
    value: impl Fn(&Item, &mut State) -> T + Sync,
) -> Vec<T> {
    let shares = items.chunks(items.len().div_ceil(states.len()));
    let values = in_parallel(shares.zip(states), |(share, state)| {
        share.iter().map(|it| value(it, state)).collect::<Vec<_>>()
    });
    values.into_iter().flatten().collect()
}
