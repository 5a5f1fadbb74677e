//! A fixed search whose node count fingerprints the engine's behaviour.

use std::time::Duration;

use crate::{
    chess::{Game, START_FEN},
    search::{Limits, Search, Signals, Table},
};

pub const DEFAULT_DEPTH: i32 = 13;

/// Openings, middlegames, endgames and one position of Chess960.
pub const POSITIONS: [&str; 12] = [
    START_FEN,
    "r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/2P2N2/PP1P1PPP/RNBQK2R w KQkq - 1 5",
    "rnbqkb1r/1p2pppp/p2p1n2/8/3NP3/2N5/PPP2PPP/R1BQKB1R w KQkq - 0 6",
    "r1bq1rk1/ppp1npbp/3p1np1/3Pp3/2P1P3/2N2N2/PP2BPPP/R1BQ1RK1 w - - 1 9",
    "2rq1rk1/pb2bppp/1p2pn2/n2p4/3P4/1PNBPN2/PB2QPPP/2R2RK1 b - - 4 14",
    "2kr3r/ppq2pp1/2pbpn1p/7P/3P4/2P2N2/PP1BQPP1/2KR3R w - - 3 17",
    "3r2k1/1p3pp1/p1q4p/3p4/3Q4/1P2P1P1/P4P1P/3R2K1 b - - 2 27",
    "8/5pk1/6p1/R6p/P6P/r5P1/5PK1/8 w - - 5 41",
    "8/2k2p2/1p2n1p1/p2pP2p/P2P1P1P/2K1B1P1/8/8 b - - 7 44",
    "8/pp3k2/2p3p1/3p1p2/3P1P2/2P1K1P1/PP6/8 w - - 0 35",
    "8/1P4k1/6p1/3Q4/7q/8/5PK1/8 b - - 3 55",
    "nrkbbqrn/pppppppp/8/8/8/8/PPPPPPPP/NRKBBQRN w GBgb - 0 1",
];

/// Searches each position to `depth` on one thread and with a table of its own, using the
/// evaluation and parameters of `model`. Returns the nodes and the time that the searches took.
pub fn run(model: &Search, depth: i32) -> (u64, Duration) {
    let mut search = Search::with_built_in_weights(Table::default());
    (search.evaluation, search.params) = (model.evaluation.clone(), model.params.clone());
    search.weights.clone_from(&model.weights);
    search.without = model.without;
    let limits = Limits {
        depth: Some(depth),
        ..Limits::default()
    };
    let (mut nodes, mut elapsed) = (0, Duration::ZERO);
    for fen in POSITIONS {
        let game = Game::new(fen.parse().expect("the bench positions are valid"));
        let report = search.run(&game, &limits, &Signals::default(), |_| {});
        nodes += report.nodes;
        elapsed += report.elapsed;
    }
    (nodes, elapsed)
}
