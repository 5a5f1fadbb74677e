//! A position as FEN or EPD.

use std::num::NonZeroU32;

use shakmaty::{
    Bitboard, Board, CastlingMode, Chess, Color, PositionError, PositionErrorKinds as Kinds, Setup,
};

use super::fen;
use crate::{Problem, Variant};

/// A FEN that is copied from a web page often has these in place of spaces.
const NO_BREAK_SPACE: char = '\u{A0}';

/// With at least this many back-rank pieces off their standard squares, a position whose castling
/// rights only Chess960 allows is taken for Chess960. Most Chess960 start positions have 10 or
/// more.
const CHESS960_DISPLACED_PIECES: usize = 6;

const ILLEGAL: [(Kinds, &str); 7] = [
    (Kinds::MISSING_KING, "a king is missing"),
    (Kinds::TOO_MANY_KINGS, "a side has more than one king"),
    (Kinds::PAWNS_ON_BACKRANK, "a pawn is on a back rank"),
    (
        Kinds::OPPOSITE_CHECK,
        "the side that is not to move is in check",
    ),
    (
        Kinds::TOO_MUCH_MATERIAL,
        "a side has more pieces than a game can give it",
    ),
    (
        Kinds::INVALID_EP_SQUARE,
        "no pawn has just crossed the en passant square",
    ),
    (Kinds::IMPOSSIBLE_CHECK, "no move can have given this check"),
];

/// The text at fault, and what is wrong with it.
type Mistake<'a> = (&'a str, &'static str);

/// Whether `word` was meant as the first field of a FEN.
pub(super) fn looks_like_board(word: &str) -> bool {
    word.matches('/').count() >= 3 && !word.starts_with(['[', '{']) && !word.contains("//")
}

/// A position from a book.
pub(super) struct BookPosition {
    pub(super) position: Chess,
    /// Whether it claimed a castling right whose king or rook has moved.
    pub(super) lost_castling_right: bool,
}

/// Reads four fields, then move counters, operations, both or neither.
pub(super) fn position(line: u64, text: &str, variant: Variant) -> Result<BookPosition, Problem> {
    if !text.is_ascii() && text.contains(NO_BREAK_SPACE) {
        return position(line, &text.replace(NO_BREAK_SPACE, " "), variant);
    }
    let setup = setup(text).map_err(|(token, message)| Problem::new(line, token, message))?;
    let exact = setup.clone().position(variant.castling_mode());
    let lost_castling_right = exact.is_err();
    let position = match exact {
        Err(_) if is_chess960(&setup, text) => {
            let message = "has castling rights that only Chess960 allows; for a Chess960 book, pass --chess960";
            return Err(Problem::new(line, text, message));
        }
        exact => (exact.or_else(PositionError::ignore_invalid_castling_rights))
            .map_err(|error| Problem::new(line, text, why_illegal(&error)))?,
    };
    Ok(BookPosition {
        position,
        lost_castling_right,
    })
}

/// Whether the position is meant as Chess960. That its castling rights are valid there is not
/// enough: after Rg1 in standard chess, an outdated `KQkq` is valid in Chess960 too.
fn is_chess960(setup: &Setup, text: &str) -> bool {
    let rights = text.split_whitespace().nth(2).unwrap_or_default();
    let names_files = rights.contains(|letter| !"KQkq".contains(letter));
    let (board, usual) = (&setup.board, Board::new());
    let displaced = (board.occupied() & Bitboard::BACKRANKS)
        .into_iter()
        .filter(|&square| board.piece_at(square) != usual.piece_at(square));
    (names_files || displaced.count() >= CHESS960_DISPLACED_PIECES)
        && (setup.clone().position::<Chess>(CastlingMode::Chess960)).is_ok()
}

fn why_illegal(error: &PositionError<Chess>) -> String {
    let reason = ILLEGAL
        .iter()
        .find(|(kind, _)| error.kinds().contains(*kind));
    let reason = reason.map_or("it breaks the rules of chess", |(_, reason)| reason);
    format!("is not a legal position: {reason}")
}

fn setup(text: &str) -> Result<Setup, Mistake<'_>> {
    let mut rest = text;
    let fields = [(); 4].map(|()| take_word(&mut rest));
    if fields.contains(&"") {
        return Err((
            text,
            "is not a FEN: it needs the board, the side to move, the castling rights and the en passant square",
        ));
    }
    let mut setup = four_fields(fields)?;
    let is_number = |text: &str| {
        text.trim_start()
            .starts_with(|c: char| c.is_ascii_digit() || c == '-')
    };
    if is_number(rest) {
        setup.halfmoves = counter(take_word(&mut rest))?;
        match take_word(&mut rest) {
            "" => {}
            word => setup.fullmoves = move_number(word)?,
        }
    }
    if !rest.is_empty() {
        apply_operations(rest, &mut setup)?;
    }
    Ok(setup)
}

fn four_fields(fields: [&str; 4]) -> Result<Setup, Mistake<'_>> {
    let [board, turn, castling, en_passant] = fields;
    let board = fen::board(board).ok_or((
        board,
        "is not a board of eight ranks with eight squares each",
    ))?;
    Ok(Setup {
        turn: match turn {
            "w" | "W" => Color::White,
            "b" | "B" => Color::Black,
            _ => return Err((turn, "is not a side to move: w or b")),
        },
        castling_rights: fen::castling_rights(castling, &board).ok_or((
            castling,
            "is not a set of castling rights, such as KQkq or -",
        ))?,
        ep_square: (en_passant != "-")
            .then(|| en_passant.to_ascii_lowercase().parse())
            .transpose()
            .map_err(|_| (en_passant, "is not an en passant square, such as e3 or -"))?,
        board,
        ..Setup::empty()
    })
}

/// Applies `hmvc` and `fmvn`, and ignores other operations. A second FEN or a list of moves among
/// them is an error, because to skip it would silently drop an opening.
fn apply_operations<'a>(text: &'a str, setup: &mut Setup) -> Result<(), Mistake<'a>> {
    let outside_quotes = text.split('"').step_by(2);
    for mut operation in outside_quotes.flat_map(|text| text.split(';')) {
        if operation.trim_start().starts_with('#') {
            break;
        }
        let is_board = |word: &&str| word.matches('/').count() == 7 && looks_like_board(word);
        if let Some(board) = operation.split_whitespace().find(is_board) {
            return Err((board, "is a second position; give each a line of its own"));
        }
        let opcode = take_word(&mut operation);
        match opcode.to_ascii_lowercase().as_str() {
            "hmvc" => setup.halfmoves = counter(take_word(&mut operation))?,
            "fmvn" => setup.fullmoves = move_number(take_word(&mut operation))?,
            "moves" => {
                return Err((
                    opcode,
                    "cannot follow a FEN; write openings that have moves as PGN",
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Takes the next word off `text`. It is empty at the end of the text or of an operation.
fn take_word<'a>(text: &mut &'a str) -> &'a str {
    let start = text.trim_start();
    let end = memchr::memchr3(b' ', b'\t', b';', start.as_bytes());
    let (word, rest) = start.split_at(end.unwrap_or(start.len()));
    *text = rest;
    word
}

fn counter(word: &str) -> Result<u32, Mistake<'_>> {
    let count = word.parse::<u16>().map(u32::from);
    count.map_err(|_| (word, "is not a move counter from 0 to 65535"))
}

/// Some tools write 0 for the first move.
fn move_number(word: &str) -> Result<NonZeroU32, Mistake<'_>> {
    Ok(NonZeroU32::new(counter(word)?).unwrap_or(NonZeroU32::MIN))
}
