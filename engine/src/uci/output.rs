//! The lines that the engine writes.

use std::{
    io::{self, Write},
    process,
    time::Duration,
};

use super::{UciError, options};
use crate::{
    chess::{Move, Notation},
    search::{Report, TUNABLES, Tunable, Verdict},
};

/// Writes a whole line at once, and exits if standard output has been closed.
pub fn send(line: impl Into<String>) {
    let line = line.into() + "\n";
    if io::stdout().write_all(line.as_bytes()).is_err() {
        process::exit(1);
    }
}

pub fn send_error(error: &UciError) {
    send(format!("info string error: {error}"));
}

pub fn identify() {
    send(concat!("id name Elomill ", env!("CARGO_PKG_VERSION")));
    send("id author the Elomill project");
    options::declarations().for_each(send);
    send("uciok");
}

pub fn progress(report: &Report, notation: Notation) {
    let Report {
        depth,
        deepest_ply,
        verdict,
        ref line,
        nodes,
        elapsed,
        rank,
        permille_full,
    } = *report;
    let score = match verdict {
        Verdict::Centipawns(centipawns) => format!("cp {centipawns}"),
        Verdict::Mate(moves) => format!("mate {moves}"),
    };
    let mut text = format!(
        "info depth {depth} seldepth {deepest_ply} multipv {rank} score {score} nodes {nodes} \
         nps {} hashfull {permille_full} time {}",
        per_second(nodes, elapsed),
        elapsed.as_millis(),
    );
    if !line.is_empty() {
        text.push_str(" pv");
        text.extend(line.iter().map(|&mv| format!(" {}", notation.write(mv))));
    }
    send(text);
}

pub fn best_move(line: &[Move], notation: Notation) {
    send(match *line {
        [] => "bestmove 0000".into(),
        [best] => format!("bestmove {}", notation.write(best)),
        [best, reply, ..] => format!(
            "bestmove {} ponder {}",
            notation.write(best),
            notation.write(reply)
        ),
    });
}

/// A line for each tunable number, as `elomill tune --params` reads them.
pub fn tunables() {
    /// Both are the customary choices: a twentieth of the range, and this learning rate.
    const STEPS_IN_RANGE: f64 = 20.0;
    const R_END: f64 = 0.002;
    const UNUSED: &str = "delta_margin";
    for Tunable {
        name,
        default,
        min,
        max,
        ..
    } in TUNABLES.iter().filter(|it| it.name != UNUSED)
    {
        let c_end = f64::from(max - min) / STEPS_IN_RANGE;
        send(format!(
            "{name}, int, {default}, {min}, {max}, {c_end}, {R_END}"
        ));
    }
}

/// The last line of `bench` and `perft`.
pub fn total(nodes: u64, elapsed: Duration) {
    send(format!("{nodes} nodes {} nps", per_second(nodes, elapsed)));
}

fn per_second(nodes: u64, elapsed: Duration) -> u128 {
    u128::from(nodes) * Duration::from_secs(1).as_micros() / elapsed.as_micros().max(1)
}
