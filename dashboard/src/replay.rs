//! A stored game, played through so that each move comes with its notation and position.

use elomill_arena::{Evidence, Opening, Ply, Score, Variant};
use elomill_model::Test;
use elomill_server::{Coordinator, PairRecord, PlayedGames};
use schemars::JsonSchema;
use serde::Serialize;
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, EnPassantMode, Move, Position};

use crate::error::{Error, Result};
use crate::text::FormatFloat;

#[derive(Serialize, JsonSchema)]
pub struct Replay {
    /// The position before the first move.
    pub fen: String,
    pub moves: Vec<ReplayMove>,
    pub evidence: Option<Box<Evidence>>,
}

/// One move. Its score is from White's side, so that both engines' scores can be compared.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Move")]
pub struct ReplayMove {
    pub number: u32,
    pub white: bool,
    pub san: String,
    pub uci: String,
    /// The position after it.
    pub fen: String,
    /// `None` for a move of the book.
    pub search: Option<Search>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Search {
    /// From White's side.
    pub centipawns: Option<i64>,
    /// Moves until mate: positive if White gives it.
    pub mate: Option<i64>,
    pub depth: u16,
    pub millis: u32,
}

/// The pair with this index, or an error that says that there is none.
pub async fn find_pair(coordinator: &Coordinator, test: &Test, index: u64) -> Result<PairRecord> {
    let missing = || Error::not_found(format!("test {} has not played this pair", test.id));
    coordinator.pair(test, index).await?.ok_or_else(missing)
}

impl Replay {
    /// The game at this place of its pair.
    pub fn new(played: &PlayedGames, place: usize, variant: Variant) -> Result<Self> {
        let (opening, game) = (&played.openings[place], &played.pair.games[place]);
        let (mut replay, mut position) = (Self::of_line(opening, variant), opening.position());
        for ply in &game.plies {
            let mv = ply.uci.to_move(&position).map_err(Error::internal)?;
            (replay.moves).push(ReplayMove::play(&mut position, mv, variant, Some(ply)));
        }
        replay.evidence.clone_from(&game.evidence);
        Ok(replay)
    }

    /// Moves that come with no search.
    pub fn of_line(line: &Opening, variant: Variant) -> Self {
        let mut position = line.start().clone();
        let play = |&mv| ReplayMove::play(&mut position, mv, variant, None);
        Self {
            fen: fen(line.start()),
            moves: line.moves().iter().map(play).collect(),
            evidence: None,
        }
    }
}

impl ReplayMove {
    pub fn play(position: &mut Chess, mv: Move, variant: Variant, ply: Option<&Ply>) -> Self {
        let (number, white) = (position.fullmoves().get(), position.turn().is_white());
        let san = SanPlus::from_move_and_play_unchecked(position, mv);
        Self {
            number,
            white,
            san: san.to_string(),
            uci: mv.to_uci(variant.castling_mode()).to_string(),
            fen: fen(position),
            search: ply.map(|ply| Search::new(ply, if white { 1 } else { -1 })),
        }
    }

    /// `+0.25 at depth 12 in 0.123 s`
    pub fn note(&self) -> String {
        let Some(search) = self.search else {
            return "from the book".to_owned();
        };
        let score = match (search.centipawns, search.mate) {
            (Some(centipawns), _) => (centipawns as f64 / 100.0).signed(),
            (_, Some(moves @ 1..)) => format!("White mates in {moves}"),
            (_, Some(moves)) => format!("Black mates in {}", moves.abs()),
            (None, None) => "no score".to_owned(),
        };
        let seconds = f64::from(search.millis) / 1000.0;
        format!("{score} at depth {} in {seconds:.3} s", search.depth)
    }
}

impl Search {
    fn new(ply: &Ply, sign: i64) -> Self {
        let (centipawns, mate) = match ply.score {
            Some(Score::Centipawns(score)) => (Some(sign * i64::from(score)), None),
            // `mate 0` means that the mover is mated. Zero has no sign, so it becomes a mate in 1.
            Some(Score::Mate(0)) => (None, Some(-sign)),
            Some(Score::Mate(moves)) => (None, Some(sign * i64::from(moves))),
            None => (None, None),
        };
        Self {
            centipawns,
            mate,
            depth: ply.depth,
            millis: ply.millis,
        }
    }

    /// The score in pawns; infinite for a mate.
    pub fn pawns(self) -> Option<f64> {
        let mate = self.mate.map(|moves| moves as f64 * f64::INFINITY);
        mate.or(self.centipawns.map(|score| score as f64 / 100.0))
    }
}

fn fen(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::Legal).to_string()
}
