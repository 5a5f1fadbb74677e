//! What a tournament is. The names and numbers are those of fastchess's `config.json`, so that
//! either program can resume the other's tournament.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_repr::{Deserialize_repr, Serialize_repr};

use crate::clock::TimeControl;
use crate::tally::Tally;

/// A struct whose fields each have a default, which is also what a saved file may leave out.
macro_rules! section {
    ($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty = $default:expr,)* }) => {
        #[derive(Clone, Debug, Deserialize, Serialize)]
        #[serde(default)]
        pub struct $name { $($(#[$meta])* pub $field: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

/// An enum that is a word on the command line and a number in a saved file.
macro_rules! choice {
    ($name:ident in $case:literal { $($variants:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize_repr, Serialize_repr)]
        #[derive(strum::Display, strum::VariantArray)]
        #[strum(serialize_all = $case)]
        #[repr(u8)]
        pub enum $name { $($variants)* }
    };
}

choice!(Notation in "lowercase" { San, Lan, Uci });
choice!(Order in "lowercase" { Random, Sequential });
choice!(BookFormat in "lowercase" { Epd, Pgn, None });
choice!(Variant in "lowercase" { Standard, FischeRandom });
choice!(Pairings in "lowercase" { RoundRobin, Gauntlet });
choice!(Output in "lowercase" { Fastchess, Cutechess });
choice!(Level in "lowercase" { Trace = 1, Info, Warn, Err, Fatal });
choice!(TbResults in "SCREAMING_SNAKE_CASE" { WinLoss = 1, Draw, Both });

section!(Settings {
    resign: Resign = Resign::default(),
    draw: Draw = Draw::default(),
    maxmoves: MaxMoves = MaxMoves::default(),
    tb_adjudication: Tables = Tables::default(),
    opening: Book = Book::default(),
    pgn: Pgn = Pgn::default(),
    epd: Epd = Epd::default(),
    sprt: Hypotheses = Hypotheses::default(),
    log: Log = Log::default(),
    config_name: String = "config.json".into(),
    output: Output = Output::Fastchess,
    seed: u64 = fastrand::u64(..),
    variant: Variant = Variant::Standard,
    #[serde(rename = "type")]
    pairings: Pairings = Pairings::RoundRobin,
    gauntlet_seeds: usize = 1,
    ratinginterval: u64 = 10,
    scoreinterval: u64 = 1,
    autosaveinterval: u64 = 20,
    /// In milliseconds.
    wait: u64 = 0,
    games: u32 = 2,
    rounds: u32 = 2,
    /// Zero or less counts back from the number of processors.
    concurrency: isize = 1,
    force_concurrency: bool = false,
    recover: bool = false,
    noswap: bool = false,
    reverse: bool = false,
    report_penta: bool = true,
    affinity: bool = false,
    affinity_cpus: Vec<usize> = Vec::new(),
    check_mate_pvs: bool = false,
    show_latency: bool = false,
    test_env: bool = false,
    strict: bool = false,
    startup_ms: u64 = 10_000,
    ucinewgame_ms: u64 = 60_000,
    ping_ms: u64 = 60_000,
    engines: Vec<Entrant> = Vec::new(),
    /// The results so far, each under `FIRST vs SECOND`.
    stats: BTreeMap<String, Tally> = BTreeMap::new(),
});

section!(Entrant {
    name: String = String::new(),
    dir: String = String::new(),
    cmd: String = String::new(),
    args: String = String::new(),
    restart: bool = false,
    options: Vec<(String, String)> = Vec::new(),
    limit: Limit = Limit::default(),
    variant: Variant = Variant::Standard,
});

// Zero stands for no limit.
section!(Limit {
    tc: TimeControl = TimeControl::default(),
    nodes: u64 = 0,
    plies: u64 = 0,
});

section!(Resign {
    enabled: bool = false,
    move_count: u32 = 1,
    score: u32 = 0,
    twosided: bool = false,
});

section!(Draw {
    enabled: bool = false,
    move_number: u32 = 0,
    move_count: u32 = 1,
    score: u32 = 0,
});

section!(MaxMoves {
    enabled: bool = false,
    move_count: u32 = 1,
});

section!(Tables {
    enabled: bool = false,
    syzygy_dirs: String = String::new(),
    max_pieces: u32 = 0,
    ignore_50_move_rule: bool = false,
    result_type: TbResults = TbResults::Both,
});

section!(Book {
    file: String = String::new(),
    format: BookFormat = BookFormat::None,
    order: Order = Order::Sequential,
    /// Below zero for all.
    plies: i32 = -1,
    start: usize = 1,
});

section!(Pgn {
    file: String = String::new(),
    append_file: bool = true,
    event_name: String = "Fastchess Tournament".into(),
    site: String = "?".into(),
    notation: Notation = Notation::San,
    additional_lines_rgx: Vec<String> = Vec::new(),
    track_nodes: bool = false,
    track_seldepth: bool = false,
    track_nps: bool = false,
    track_hashfull: bool = false,
    track_tbhits: bool = false,
    track_timeleft: bool = false,
    track_latency: bool = false,
    track_pv: bool = false,
    min: bool = false,
    crc: bool = false,
});

section!(Epd {
    file: String = String::new(),
    append_file: bool = true,
});

section!(Hypotheses {
    enabled: bool = false,
    alpha: f64 = 0.0,
    beta: f64 = 0.0,
    elo0: f64 = 0.0,
    elo1: f64 = 0.0,
    model: String = "normalized".into(),
});

section!(Log {
    file: String = String::new(),
    level: Level = Level::Warn,
    append_file: bool = true,
    compress: bool = false,
    realtime: bool = true,
    engine_coms: bool = false,
});

impl From<Variant> for elomill_arena::Variant {
    fn from(variant: Variant) -> Self {
        match variant {
            Variant::Standard => Self::Standard,
            Variant::FischeRandom => Self::Chess960,
        }
    }
}
