//! A test's games in the forms that other programs read.

mod game_formats;
mod position_formats;

use std::io;

use bulletformat::ChessBoard;
use elomill_arena::{PgnTags, Sample, SampleFilter};
use elomill_model::TimeScale;
use elomill_proto::{Capability, Invalid, v1};
use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantArray;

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
    VariantArray,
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
    /// Games as moves with scores, as Viridithas and bullet read them.
    #[strum(to_string = "viriformat", serialize = "viri")]
    #[serde(alias = "viri")]
    Viriformat,
    /// The same in Stockfish's format.
    Binpack,
}

impl Format {
    /// What a coordinator must understand to export it.
    pub fn need(self) -> Option<Capability> {
        matches!(self, Self::Viriformat | Self::Binpack).then_some(Capability::GameFormats)
    }

    /// Takes the first record off a page: a position, or in the formats that hold moves, a game.
    pub fn take_record<'a>(self, page: &mut &'a [u8]) -> io::Result<&'a [u8]> {
        let whole = *page;
        match self {
            Self::Pgn => return Err(io::Error::other("PGN has no records")),
            Self::Text => _ = io::BufRead::skip_until(page, b'\n')?,
            Self::Bullet => io::Read::read_exact(page, &mut [0; size_of::<ChessBoard>()])?,
            Self::Viriformat => game_formats::skip_viriformat(page)?,
            Self::Binpack => game_formats::skip_binpack(page)?,
        }
        Ok(&whole[..whole.len() - page.len()])
    }

    /// The fields `format` and `game_format`, of which one is set.
    fn encode(self) -> (i32, i32) {
        match self {
            Self::Pgn => (v1::Format::Pgn.into(), 0),
            Self::Text => (v1::Format::Text.into(), 0),
            Self::Bullet => (v1::Format::Bullet.into(), 0),
            Self::Viriformat => (0, v1::GameFormat::Viriformat.into()),
            Self::Binpack => (0, v1::GameFormat::Binpack.into()),
        }
    }
}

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
        let (filter, (format, game_format)) = (self.filter, self.format.encode());
        v1::ExportRequest {
            test_id,
            first_pair,
            format,
            game_format,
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
        let games = openings.iter().zip(&pair.games);
        let data = &mut page.data;
        let each_position = |write: fn(&mut Vec<u8>, &Sample) -> bool, data: &mut Vec<u8>| {
            let samples =
                (games.clone()).flat_map(|(opening, game)| self.filter.samples(opening, game));
            samples.filter(|sample| write(data, sample)).count()
        };
        let each_run = |write: game_formats::Write, data: &mut Vec<u8>| {
            let runs =
                |(opening, game)| game_formats::write_runs(data, write, self.filter, opening, game);
            games.clone().map(runs).sum()
        };
        let records = match self.format {
            Format::Text => each_position(position_formats::write_text, data),
            Format::Bullet => each_position(position_formats::write_bullet, data),
            Format::Viriformat => each_run(game_formats::write_viriformat, data),
            Format::Binpack => each_run(game_formats::write_binpack, data),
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
                data.extend(pgn.into_bytes());
                pair.games.len()
            }
        };
        page.records += records as u64;
    }
}

impl TryFrom<v1::ExportRequest> for Export {
    type Error = Invalid;

    fn try_from(request: v1::ExportRequest) -> Result<Self, Invalid> {
        let filter = request.filter.unwrap_or_default();
        let mut formats = Format::VARIANTS.iter().copied();
        let format = formats.find(|it| it.encode() == (request.format, request.game_format));
        Ok(Self {
            format: format.ok_or_else(|| Invalid::new("format", "it is missing or unknown"))?,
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
