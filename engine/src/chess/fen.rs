//! Reading FEN, with castling rights as `KQkq`, Shredder-FEN or X-FEN.

use std::{error::Error, fmt, str::FromStr};

use super::{Bitboard, Color, Position, Role, Square};

/// The starting position of standard chess.
pub const START_FEN: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

const STARTING_PAWNS: i32 = 8;
const STARTING_OFFICERS: [(Role, i32); 4] = [
    (Role::Knight, 2),
    (Role::Bishop, 2),
    (Role::Rook, 2),
    (Role::Queen, 1),
];

/// Why a FEN was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FenError {
    /// There are fewer than four fields or more than six.
    Fields,
    /// The board is not eight ranks of eight squares.
    Board,
    /// The side to move is not `w` or `b`.
    Turn,
    /// A castling right has no king and rook to go with it.
    Castling,
    /// The en passant field is not a square.
    EnPassant,
    /// A move counter is not a number.
    Counter,
    /// No game could lead to these pieces.
    Material,
    /// The side to move could capture the king.
    IdleSideInCheck,
}

impl fmt::Display for FenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Fields => "it needs four to six fields",
            Self::Board => "the board must be eight ranks of eight squares",
            Self::Turn => "the side to move must be w or b",
            Self::Castling => "each castling right needs its king and rook on the home rank",
            Self::EnPassant => "the en passant field must be a square or -",
            Self::Counter => "the move counters must be numbers from 0 to 65535",
            Self::Material => {
                "each side needs one king, no pawn on the first or last rank, \
                 and no more pieces than promotions could give it"
            }
            Self::IdleSideInCheck => "only the side to move may be in check",
        })
    }
}

impl Error for FenError {}

impl FromStr for Position {
    type Err = FenError;

    fn from_str(fen: &str) -> Result<Self, FenError> {
        let fields: Vec<_> = fen.split_whitespace().collect();
        let [board, turn, castling, en_passant, ref counters @ ..] = fields[..] else {
            return Err(FenError::Fields);
        };
        let mut position = Self::empty(read_halfmove_clock(counters)?);
        read_board(&mut position, board)?;
        if !Color::ALL
            .into_iter()
            .all(|color| has_possible_material(&position, color))
        {
            return Err(FenError::Material);
        }
        read_turn(&mut position, turn)?;
        if castling != "-" {
            for letter in castling.chars() {
                position
                    .grant_castling(castling_rook(&position, letter).ok_or(FenError::Castling)?);
            }
        }
        if en_passant != "-" {
            let target = Square::parse(en_passant).ok_or(FenError::EnPassant)?;
            if was_skipped(&position, target) {
                position.set_en_passant(target);
            }
        }
        Ok(position)
    }
}

impl Default for Position {
    fn default() -> Self {
        START_FEN.parse().expect("the starting position is valid")
    }
}

fn read_halfmove_clock(counters: &[&str]) -> Result<u16, FenError> {
    let read = |counter: &str| counter.parse().map_err(|_| FenError::Counter);
    match counters {
        [] => Ok(0),
        [clock] => read(clock),
        [clock, move_number] => read(move_number).and(read(clock)),
        _ => Err(FenError::Fields),
    }
}

fn read_board(position: &mut Position, board: &str) -> Result<(), FenError> {
    if board.split('/').count() != 8 {
        return Err(FenError::Board);
    }
    for (rank, row) in (0..8).zip(board.rsplit('/')) {
        let mut file = 0;
        for symbol in row.bytes() {
            if file >= 8 {
                return Err(FenError::Board);
            }
            if let b'1'..=b'8' = symbol {
                file += symbol - b'0';
            } else {
                let role = Role::from_letter(symbol.into()).ok_or(FenError::Board)?;
                position.put(color_of(symbol.into()), role, Square::new(file, rank));
                file += 1;
            }
        }
        if file != 8 {
            return Err(FenError::Board);
        }
    }
    Ok(())
}

fn color_of(letter: char) -> Color {
    if letter.is_ascii_uppercase() {
        Color::White
    } else {
        Color::Black
    }
}

/// Refuses material that no game can reach, which could overflow move lists and scores.
fn has_possible_material(position: &Position, color: Color) -> bool {
    let pawns = position.pieces(color, Role::Pawn);
    let surplus =
        |(role, at_start): (Role, i32)| (position.pieces(color, role).count() - at_start).max(0);
    let promoted: i32 = STARTING_OFFICERS.into_iter().map(surplus).sum();
    position.pieces(color, Role::King).count() == 1
        && pawns.count() + promoted <= STARTING_PAWNS
        && !pawns.intersects(Bitboard::rank(0) | Bitboard::rank(7))
}

/// Gives the turn to the idle side first, to see that it is not in check.
fn read_turn(position: &mut Position, turn: &str) -> Result<(), FenError> {
    match turn {
        "w" => {}
        "b" => position.pass_turn(),
        _ => return Err(FenError::Turn),
    }
    position.pass_turn();
    if position.in_check() {
        return Err(FenError::IdleSideInCheck);
    }
    position.pass_turn();
    Ok(())
}

/// `K` and `Q` name the outermost rook on that wing, and a file's letter the rook on that file.
fn castling_rook(position: &Position, letter: char) -> Option<Square> {
    let color = color_of(letter);
    let home = Bitboard::rank(color.rank(0));
    let king = (position.pieces(color, Role::King) & home)
        .into_iter()
        .next()?;
    let mut rooks = (position.pieces(color, Role::Rook) & home).into_iter();
    match u8::try_from(letter.to_ascii_lowercase()).ok()? {
        b'k' => rooks.last().filter(|&rook| rook > king),
        b'q' => rooks.next().filter(|&rook| rook < king),
        file @ b'a'..=b'h' => rooks.find(|rook| rook.file() == file - b'a'),
        _ => None,
    }
}

/// Whether an enemy pawn can just have skipped `target`. If not, the field is ignored.
fn was_skipped(position: &Position, target: Square) -> bool {
    let us = position.turn();
    target.rank() == us.rank(5)
        && position.role_at(target).is_none()
        && position.pieces(!us, Role::Pawn).contains(target.behind(us))
}
