//! Games that an engine loses by failing, in the words that workers look for.

use elomill_arena::Fault;
use shakmaty::{Color, uci::UciMove};

use crate::console::Console;
use crate::record::{Termination, Verdict};
use crate::settings::Level;

pub fn on_time(console: &Console, name: &str, loser: Color, overrun: u64) -> Verdict {
    console.log(
        Level::Warn,
        format_args!("Engine {name} loses on time by {overrun}ms"),
    );
    Verdict::lost(
        loser,
        Termination::Time,
        &format!(" loses on time ({overrun}ms overrun)"),
    )
}

/// `None` if the engine was only stopped.
pub fn by_fault(console: &Console, name: &str, loser: Color, fault: Fault) -> Option<Verdict> {
    let text = match fault {
        Fault::Aborted => return None,
        Fault::Crash(status) => {
            console.log(
                Level::Warn,
                format_args!("Engine {name} disconnects ({status})"),
            );
            return Some(Verdict::lost(loser, Termination::Abandoned, " disconnects"));
        }
        Fault::Stall(..) | Fault::Overtime { .. } => {
            console.warn(format_args!("Warning; Engine {name} is not responsive"));
            return Some(Verdict::lost(
                loser,
                Termination::Abandoned,
                "'s connection stalls",
            ));
        }
        Fault::NoMove => {
            console.warn(format_args!("Warning; No bestmove found from {name}"));
            None
        }
        Fault::IllegalMove(text) => {
            if !text.parse().is_ok_and(UciMove::is_normal) {
                console.warn(format_args!(
                        "Warning; Move does not match uci move format, lowercase and 4/5 chars. Move {text} played by {name}"
                    ));
            }
            Some(text)
        }
    };
    console.warn(format_args!(
        "Warning; Illegal move {} played by {name}",
        text.as_deref().unwrap_or("<none>")
    ));
    Some(Verdict::lost(
        loser,
        Termination::Illegal(text),
        " makes an illegal move",
    ))
}
