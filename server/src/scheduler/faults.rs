//! Judging whether an engine or a machine is too faulty for its results to mean anything.

use elomill_model::Tally;
use elomill_proto::{Failure, FailureKind};
use elomill_stats::{Rate, exceeds_peers};

/// The games after which a worker gives up on an engine that fails in most of them.
const GAMES_TO_GIVE_UP: u64 = 20;
/// The games from which faults can void a result. A test of one pair only tries the set-up, so it
/// ends normally and shows its faults.
const GAMES_TO_SPOIL: u64 = 4;

/// What one worker's faults say.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Finding {
    /// It has far more than the other workers, so the machine is to blame.
    WorseThanPeers(String),
    /// Most of its games are faults, and the engine may be to blame.
    MostlyFaults(Failure),
}

/// Looks at one worker's `own` games, which are part of the `total`.
pub(super) fn judge(own: &Tally, total: &Tally) -> Option<Finding> {
    let peers = Rate {
        events: total.faults() - own.faults(),
        trials: total.games() - own.games(),
    };
    if exceeds_peers(own.fault_rate(), peers) {
        return Some(Finding::WorseThanPeers(format!(
            "an engine failed in {} of its {} games ({}), against {} of {} on the other workers",
            own.faults(),
            own.games(),
            own.describe_faults(),
            peers.events,
            peers.trials
        )));
    }
    mostly_faults(own, GAMES_TO_GIVE_UP).map(Finding::MostlyFaults)
}

/// Why a finished test's result must not be read as Elo.
pub(super) fn spoiled_result(total: &Tally) -> Option<Failure> {
    mostly_faults(total, GAMES_TO_SPOIL)
}

fn mostly_faults(tally: &Tally, min_games: u64) -> Option<Failure> {
    (tally.games() >= min_games && 2 * tally.faults() > tally.games()).then(|| Failure {
        kind: FailureKind::Games,
        side: None,
        message: format!(
            "an engine failed in {} of {} games ({}), so the result says nothing about strength. \
             Fix the cause that the failed games show, and test again",
            tally.faults(),
            tally.games(),
            tally.describe_faults()
        ),
    })
}

/// A failure that is the machine's fault, and not an engine's.
pub(super) fn machine_failure(message: String) -> Failure {
    Failure {
        kind: FailureKind::Machine,
        side: None,
        message,
    }
}
