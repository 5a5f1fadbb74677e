//! Setting up a pair between two scripted engines.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use elomill_arena::{
    Ending, EngineConfig, Limit, Opening, Outcome, Pair, Pairing, PlayError, Referee, Rules, Sides,
    Table, Timeouts, Variant,
};
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Color};

use crate::scripted::{GENEROUS, Script, ScriptedEngine};

/// With these moves against [`LOSING`], an engine mates with either colour.
pub const WINNING: &str = "e2e4 e7e5 d2d4 d8h4 d1h5";
pub const LOSING: &str = "f2f3 f7f6 g2g4 g7g5";

/// Eight plies that end in a threefold repetition.
pub const SHUFFLE: &str = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8";

pub const DEV_WINS_BOTH: [Outcome; 2] = [Outcome::Won(Color::White), Outcome::Won(Color::Black)];
pub const DEV_LOSES_BOTH: [Outcome; 2] = [Outcome::Won(Color::Black), Outcome::Won(Color::White)];

pub const NO_ADJUDICATION: Rules = Rules {
    variant: Variant::Standard,
    resign: None,
    draw: None,
    max_moves: None,
};

pub const PATIENT: Timeouts = Timeouts {
    time_margin: GENEROUS,
    move_timeout: GENEROUS,
    startup_timeout: GENEROUS,
};

/// Two engines and the terms on which they meet.
pub struct Match {
    pub dev: ScriptedEngine,
    pub base: ScriptedEngine,
    pub referee: Referee,
    pub timeouts: Timeouts,
    pub opening: Opening,
    pub limits: Sides<Limit>,
}

impl Match {
    pub fn new(dev: &Script, base: &Script) -> Self {
        Self {
            dev: dev.install(),
            base: base.install(),
            referee: Referee::new(NO_ADJUDICATION, None),
            timeouts: PATIENT,
            opening: Opening::default(),
            limits: limits("N=1000", "N=1000"),
        }
    }

    pub fn both_playing(moves: &str) -> Self {
        Self::new(&Script::playing(moves), &Script::playing(moves))
    }

    pub fn against_loser(dev: &Script) -> Self {
        Self::new(dev, &Script::playing(LOSING))
    }

    pub fn table(&self) -> Table {
        Table::new(Arc::new(Pairing {
            engines: Sides {
                dev: config(self.dev.program()),
                base: config(self.base.program()),
            },
            referee: self.referee.clone(),
            timeouts: self.timeouts,
        }))
    }

    /// Plays a pair at a new table, and checks that no process is left afterwards.
    pub fn play(&self) -> Pair {
        let pair = self.play_at(&mut self.table()).unwrap();
        self.dev.assert_gone();
        self.base.assert_gone();
        pair
    }

    /// Plays a pair, and checks that the referee accepts it.
    pub fn play_at(&self, table: &mut Table) -> Result<Pair, PlayError> {
        let pair = table.play_games([&self.opening; 2], self.limits, &AtomicBool::new(false))?;
        assert_eq!(self.referee.check(&self.opening, &pair), Ok(()));
        Ok(pair)
    }
}

pub fn config(program: PathBuf) -> EngineConfig {
    EngineConfig {
        working_dir: program.parent().unwrap().to_owned(),
        confinement: None,
        program,
        options: Vec::new(),
    }
}

pub fn limits(dev: &str, base: &str) -> Sides<Limit> {
    Sides {
        dev: dev.parse().unwrap(),
        base: base.parse().unwrap(),
    }
}

pub fn opening(fen: &str) -> Opening {
    let fen: Fen = fen.parse().unwrap();
    let mode = CastlingMode::detect(fen.as_setup());
    fen.into_position::<Chess>(mode).unwrap().into()
}

pub fn endings(pair: &Pair) -> [Ending; 2] {
    pair.games.each_ref().map(|game| game.ending)
}

pub fn outcomes(pair: &Pair) -> [Outcome; 2] {
    pair.games.each_ref().map(|game| game.outcome)
}
