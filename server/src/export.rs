//! A test's games in the forms that other programs read.

use std::io::Write;

use bulletformat::{BulletFormat, ChessBoard};
use elomill_arena::{PgnTags, Sample, SampleFilter};
use elomill_model::TimeScale;
use elomill_proto::{Invalid, mirror_enum, v1};
use schemars::JsonSchema;
use serde::Deserialize;
use shakmaty::{EnPassantMode, Position, fen::Fen};

use crate::{PairSummary, PlayedGames, store::Notes};

/// A form in which games are exported.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deserialize,
    strum::Display,
    strum::EnumString,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    /// Whole games.
    Pgn,
    /// Lines of `FEN | score | result`, from White's side.
    #[default]
    Text,
    /// The 32-byte records that the bullet trainer reads.
    #[strum(to_string = "bullet", serialize = "bulletformat")]
    #[serde(alias = "bulletformat")]
    Bullet,
}

mirror_enum!(encode_format, decode_format: Format = v1::Format, "format", [Pgn, Text, Bullet]);

/// What to export of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Export {
    /// The form.
    pub format: Format,
    /// The positions to keep, in the forms that hold positions.
    pub filter: SampleFilter,
}

/// Some of a test's counted games.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ExportPage {
    /// The games or their positions. Pages can be joined end to end.
    pub data: Vec<u8>,
    /// How many games or positions those are.
    pub records: u64,
    /// Where the next page starts, if there is one.
    pub next_pair: Option<u64>,
    /// The pairs that are left out because their moves are no longer kept.
    pub expired_pairs: u64,
    /// What is left out because it is damaged, in words.
    #[doc(hidden)]
    pub damage: Vec<String>,
}

impl Export {
    /// All games, or the usual choice of their positions.
    pub fn of(format: Format) -> Self {
        Self {
            format,
            filter: SampleFilter::default(),
        }
    }

    /// The request for a page.
    pub fn request(self, test_id: u64, first_pair: u64) -> v1::ExportRequest {
        let filter = self.filter;
        v1::ExportRequest {
            test_id,
            first_pair,
            format: encode_format(self.format),
            skip_damaged: false,
            filter: Some(v1::SampleFilter {
                keep_checks: filter.keep_checks,
                keep_captures: filter.keep_captures,
                keep_mates: filter.keep_mates,
                max_score: filter.max_score,
                skip_plies: filter.skip_plies,
            }),
        }
    }

    pub(crate) fn append(
        self,
        page: &mut ExportPage,
        tags: &PgnTags,
        summary: &PairSummary,
        played: &PlayedGames,
        notes: &Notes,
    ) {
        let PlayedGames { openings, pair } = played;
        let write_sample = match self.format {
            Format::Text => write_text,
            Format::Bullet => write_bullet,
            Format::Pgn => {
                let mut pgn = String::new();
                let scale = summary.time_scale.map_or(1.0, TimeScale::factor);
                tags.write_scaled(
                    &mut pgn,
                    scale,
                    summary.pair,
                    openings.each_ref(),
                    pair,
                    [&notes[0], &notes[1]],
                );
                page.data.extend(pgn.into_bytes());
                page.records += 2;
                return;
            }
        };
        for (opening, game) in openings.iter().zip(&pair.games) {
            for sample in self.filter.samples(opening, game) {
                page.records += u64::from(write_sample(&mut page.data, &sample));
            }
        }
    }
}

impl TryFrom<v1::ExportRequest> for Export {
    type Error = Invalid;

    fn try_from(request: v1::ExportRequest) -> Result<Self, Invalid> {
        let filter = request.filter.unwrap_or_default();
        Ok(Self {
            format: decode_format(request.format)?,
            filter: SampleFilter {
                keep_checks: filter.keep_checks,
                keep_captures: filter.keep_captures,
                keep_mates: filter.keep_mates,
                max_score: filter.max_score,
                skip_plies: filter.skip_plies,
            },
        })
    }
}

impl From<ExportPage> for v1::ExportReply {
    fn from(page: ExportPage) -> Self {
        Self {
            data: page.data,
            next_pair: page.next_pair,
            expired_pairs: page.expired_pairs,
            records: page.records,
            damage: page.damage,
        }
    }
}

/// Like [`write_bullet`], it returns whether the format could hold the sample.
fn write_text(out: &mut Vec<u8>, sample: &Sample) -> bool {
    let fen = Fen::from_position(&sample.position, EnPassantMode::Legal);
    writeln!(out, "{fen} | {} | {:.1}", sample.score, sample.result).is_ok()
}

fn write_bullet(out: &mut Vec<u8>, sample: &Sample) -> bool {
    let board = sample.position.board();
    let bitboards = [
        board.white(),
        board.black(),
        board.pawns(),
        board.knights(),
        board.bishops(),
        board.rooks(),
        board.queens(),
        board.kings(),
    ];
    let mover = usize::from(sample.position.turn().is_black());
    let record = ChessBoard::from_raw(bitboards.map(u64::from), mover, sample.score, sample.result);
    record
        .map(|record| out.extend(ChessBoard::as_bytes_slice(&[record])))
        .is_ok()
}
