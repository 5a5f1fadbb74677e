//! The formats with a record for each position.

use std::io::Write;

use bulletformat::{BulletFormat, ChessBoard};
use elomill_arena::Sample;
use shakmaty::{EnPassantMode, Position, fen::Fen};

/// Like [`write_bullet`], it returns whether the format could hold the sample.
pub fn write_text(out: &mut Vec<u8>, sample: &Sample) -> bool {
    let fen = Fen::from_position(&sample.position, EnPassantMode::Legal);
    fen.append_ascii_to(out);
    // Formatting the result as a float would take longer than the rest of the line.
    let result = match sample.result {
        1.0 => "1.0",
        0.5 => "0.5",
        _ => "0.0",
    };
    writeln!(out, " | {} | {result}", sample.score).is_ok()
}

pub fn write_bullet(out: &mut Vec<u8>, sample: &Sample) -> bool {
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
