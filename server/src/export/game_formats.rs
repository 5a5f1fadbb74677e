//! The trainers' formats that hold a position and the moves from it, each with its score.

use std::io;
use std::num::NonZeroU32;

use elomill_arena::{Game, Opening, Sample, SampleFilter};
use sfbinpack::chess::{self as binpack, r#move::Move as BinpackMove};
use sfbinpack::{CompressedTrainingDataEntryWriter, TrainingDataEntry};
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position, Rank, Square, fen::Fen};
use viriformat::chess::board::{Board, DrawType, GameOutcome, WinType};
use viriformat::dataformat::Game as ViriGame;

/// Binpack has 14 bits for the number of a ply. A book may give any number, so it is cut to this.
const MAX_FIRST_MOVE: NonZeroU32 = NonZeroU32::new(4000).unwrap();
/// A longer run is divided, which keeps it within those bits and within the buffer of binpack's writer.
const MAX_RUN: usize = 2000;

/// Positions that follow each other in a game, each with its ply and the move from it.
type Run = [(u32, Sample, Move)];
/// Adds a run to a page, unless the format cannot hold it.
pub type Write = fn(&mut Vec<u8>, &Run) -> Option<()>;

/// Writes a game, in several runs if a position within it is left out, and counts its positions.
/// Checks, captures and mates stay, since the trainers drop those as they read.
pub fn write_runs(
    out: &mut Vec<u8>,
    write: Write,
    filter: SampleFilter,
    opening: &Opening,
    game: &Game,
) -> usize {
    let filter = SampleFilter {
        keep_checks: true,
        keep_captures: true,
        keep_mates: true,
        ..filter
    };
    let samples = filter.samples_with_moves(opening, game);
    let runs = samples.chunk_by(|a, b| a.0 + 1 == b.0);
    let runs = runs.flat_map(|run| run.chunks(MAX_RUN));
    runs.filter_map(|run| write(out, run).map(|()| run.len()))
        .sum()
}

pub fn write_viriformat(out: &mut Vec<u8>, run: &Run) -> Option<()> {
    let (_, first, _) = run.first()?;
    let mut board = Board::new();
    // The crate takes `K` for the rook in the corner, so each rook is named by its file.
    let letter = |rook: Square| match rook.rank() {
        Rank::First => rook.file().upper_char(),
        _ => rook.file().char(),
    };
    let rooks = first.position.castles().castling_rights();
    let rooks: String = rooks.into_iter().map(letter).collect();
    let mut fields: Vec<_> = start_of(&first.position)?
        .split(' ')
        .map(str::to_owned)
        .collect();
    if !rooks.is_empty() {
        fields[2] = rooks;
    }
    board.set_from_fen(&fields.join(" "), true).ok()?;
    let mut game = ViriGame::new(&board);
    // The format keeps only who won.
    game.set_outcome(match white_points(first) {
        1.. => GameOutcome::WhiteWin(WinType::Adjudication),
        0 => GameOutcome::Draw(DrawType::Adjudication),
        ..0 => GameOutcome::BlackWin(WinType::Adjudication),
    });
    for (_, sample, mv) in run {
        let text = mv.to_uci(CastlingMode::Chess960).to_string();
        let mv = board.parse_uci(&text).ok()?;
        game.add_move(mv, sample.score);
        board.make_move_simple(mv).then_some(())?;
    }
    game.serialise_into(out).ok()
}

/// As one chunk, so that games can be shuffled. The position must be of standard chess.
pub fn write_binpack(out: &mut Vec<u8>, run: &Run) -> Option<()> {
    let fen = start_of(&run.first()?.1.position)?;
    let mut pos = binpack::position::Position::from_fen(&fen).ok()?;
    let mut writer = CompressedTrainingDataEntryWriter::new_in_memory().ok()?;
    for (_, sample, mv) in run {
        let (mv, sign) = (
            binpack_move(*mv, &pos)?,
            sample.position.turn().fold_wb(1, -1),
        );
        let entry = TrainingDataEntry {
            pos,
            mv,
            score: sign * sample.score,
            ply: pos.ply(),
            result: sign * white_points(sample),
        };
        writer.write_entry(&entry).ok()?;
        pos.do_move(mv);
    }
    out.extend(writer.into_bytes().ok()?);
    Some(())
}

pub fn skip_viriformat(page: &mut &[u8]) -> io::Result<()> {
    ViriGame::deserialise_fast_into_buffer(page, &mut Vec::new())
}

pub fn skip_binpack(page: &mut &[u8]) -> io::Result<()> {
    let mut cursor = io::Cursor::new(*page);
    if !sfbinpack::read_chunk_into(&mut cursor, &mut Vec::new()).map_err(io::Error::other)? {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    *page = &page[cursor.position().try_into().map_err(io::Error::other)?..];
    Ok(())
}

/// 1 if White won, 0 for a draw and -1 if Black won.
fn white_points(sample: &Sample) -> i16 {
    sample.result.total_cmp(&0.5) as i16
}

/// The FEN, within what both formats can hold. Their crates panic on more.
fn start_of(position: &Chess) -> Option<String> {
    let mut setup = position.to_setup(EnPassantMode::Legal);
    setup.fullmoves = setup.fullmoves.min(MAX_FIRST_MOVE);
    setup.halfmoves = setup.halfmoves.min(100);
    let fits = setup.board.occupied().count() <= 32;
    fits.then_some(Fen::try_from_setup(setup).ok()?.to_string())
}

fn binpack_move(mv: Move, position: &binpack::position::Position) -> Option<BinpackMove> {
    // Both crates number the squares from a1, and have a castling king move onto its rook.
    let [from, to] = [mv.from()?, mv.to()].map(|it| binpack::coords::Square::new(it.into()));
    Some(match (mv, mv.promotion()) {
        (Move::Castle { .. }, _) => BinpackMove::castle(from, to),
        (Move::EnPassant { .. }, _) => BinpackMove::en_passant(from, to),
        (_, Some(role)) => {
            let kind = binpack::piecetype::PieceType::from_ordinal(u8::from(role) - 1);
            let piece = binpack::piece::Piece::new(kind, position.side_to_move());
            BinpackMove::promotion(from, to, piece)
        }
        (_, None) => BinpackMove::normal(from, to),
    })
}
