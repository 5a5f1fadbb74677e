//! The `go` command.

use std::fmt::{Display, Write};

use shakmaty::{ByColor, Color};

use crate::clock::Clock;
use crate::settings::Limit;

/// All of the mover's limits at once. Only a side that has a clock is given one.
pub fn go(limit: &Limit, clocks: &ByColor<Clock>, turn: Color) -> String {
    let (mut go, own) = (String::from("go"), clocks[turn]);
    let mut add = |is_due: bool, key: &str, value: &dyn Display| {
        if is_due {
            // Writing to a string cannot fail.
            _ = write!(go, " {key} {value}");
        }
    };
    add(limit.nodes > 0, "nodes", &limit.nodes);
    add(limit.plies > 0, "depth", &limit.plies);
    add(
        own.control.fixed_time > 0,
        "movetime",
        &own.control.fixed_time,
    );
    if own.control.has_clock() {
        let ByColor { white, black } = clocks;
        add(white.control.has_clock(), "wtime", &white.left);
        add(black.control.has_clock(), "btime", &black.left);
        add(
            white.control.increment > 0,
            "winc",
            &white.control.increment,
        );
        add(
            black.control.increment > 0,
            "binc",
            &black.control.increment,
        );
        add(own.moves_to_go > 0, "movestogo", &own.moves_to_go);
    }
    go
}
