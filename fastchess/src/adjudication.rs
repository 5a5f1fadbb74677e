//! When a game ends, by the rules or by fastchess's adjudication, which is not Elomill's own.

use std::{env, fs};

use anyhow::{Context, Result, ensure};
use elomill_arena::{Adjudication, Outcome, Score, TablebaseOutcomes, Tablebases};
use shakmaty::{ByColor, Chess, Position};

use crate::board::{Board, End};
use crate::record::{Termination, Verdict};
use crate::settings::{Settings, Tables, TbResults};

/// Follows the scores of one game.
pub struct Adjudicator<'a> {
    settings: &'a Settings,
    tables: Option<&'a Tablebases>,
    /// The plies since the book, and those in a row with a level score or a decisive one.
    plies: u32,
    level: u32,
    decisive: u32,
    /// Each side's moves in a row with a losing score.
    losing: ByColor<u32>,
    is_last_score_negative: bool,
}

impl<'a> Adjudicator<'a> {
    pub fn new(settings: &'a Settings, tables: Option<&'a Tablebases>) -> Self {
        Self {
            settings,
            tables,
            plies: 0,
            level: 0,
            decisive: 0,
            losing: ByColor::default(),
            is_last_score_negative: false,
        }
    }

    /// Takes the score of the move that led to `position`.
    pub fn note(&mut self, position: &Chess, score: Option<Score>) {
        let Settings { draw, resign, .. } = self.settings;
        let (is_level, is_decisive, is_losing) = match score {
            Some(Score::Centipawns(value)) => {
                let is_decisive = value.unsigned_abs() >= resign.score;
                (
                    value.unsigned_abs() <= draw.score,
                    is_decisive,
                    is_decisive && value <= 0,
                )
            }
            Some(Score::Mate(moves)) => (false, true, moves < 0),
            None => (false, false, false),
        };
        if position.halfmoves() == 0 {
            self.level = 0;
        }
        let count = |streak: &mut u32, goes_on| *streak = if goes_on { *streak + 1 } else { 0 };
        count(&mut self.level, is_level);
        count(&mut self.decisive, is_decisive);
        count(&mut self.losing[!position.turn()], is_losing);
        self.is_last_score_negative =
            matches!(score, Some(Score::Centipawns(..0) | Score::Mate(..0)));
        self.plies += 1;
    }

    pub fn verdict(&self, board: &Board) -> Option<Verdict> {
        let cause = match board.end() {
            None => return self.adjudicate(board.position()),
            Some(End::Checkmate) => {
                return Some(Verdict::won(
                    !board.position().turn(),
                    Termination::Normal,
                    " mates",
                ));
            }
            Some(End::Stalemate) => "stalemate",
            Some(End::FiftyMoves) => "fifty moves rule",
            Some(End::Material) => "insufficient mating material",
            Some(End::Repetition) => "3-fold repetition",
        };
        Some(Verdict::drawn(Termination::Normal, cause))
    }

    fn adjudicate(&self, position: &Chess) -> Option<Verdict> {
        let Settings {
            draw,
            resign,
            maxmoves,
            tb_adjudication,
            ..
        } = self.settings;
        let resigns = if resign.twosided {
            self.decisive / 2 >= resign.move_count
        } else {
            self.losing.white.max(self.losing.black) >= resign.move_count
        };
        let is_level =
            position.fullmoves().get() > draw.move_number && self.level / 2 >= draw.move_count;
        let is_long = self.plies / 2 >= maxmoves.move_count;
        let (outcome, cause) = match self
            .tables
            .and_then(|it| it.probe(position, limits(tb_adjudication)))
        {
            Some(outcome) => (outcome, "adjudication: SyzygyTB"),
            None if resign.enabled && resigns && self.is_last_score_negative => {
                (Outcome::Won(position.turn()), "adjudication")
            }
            None if draw.enabled && is_level || maxmoves.enabled && is_long => {
                (Outcome::Drawn, "adjudication")
            }
            None => return None,
        };
        Some(match outcome {
            Outcome::Won(winner) => Verdict::won(
                winner,
                Termination::Adjudication,
                &format!(" wins by {cause}"),
            ),
            Outcome::Drawn => Verdict::drawn(Termination::Adjudication, cause),
        })
    }
}

fn limits(tables: &Tables) -> Adjudication {
    Adjudication {
        tablebase_pieces: Some(tables.max_pieces).filter(|&pieces| pieces > 0),
        tablebase_ignores_fifty: tables.ignore_50_move_rule,
        tablebase_outcomes: match tables.result_type {
            TbResults::WinLoss => TablebaseOutcomes::Wins,
            TbResults::Draw => TablebaseOutcomes::Draws,
            TbResults::Both => TablebaseOutcomes::Both,
        },
        ..Adjudication::default()
    }
}

/// One folder of the list may be missing, as it may be for an engine.
pub fn open_tables(Tables { syzygy_dirs, .. }: &Tables) -> Result<Tablebases> {
    let entries = env::split_paths(syzygy_dirs)
        .flat_map(fs::read_dir)
        .flatten()
        .flatten();
    let files = entries.map(|entry| entry.path());
    let files: Vec<_> = files
        .filter(|file| file.extension().is_some_and(|it| it == "rtbw"))
        .collect();
    ensure!(
        !files.is_empty(),
        "-tb: found no Syzygy table (.rtbw) in {syzygy_dirs}"
    );
    Tablebases::open(&files).context("-tb")
}
