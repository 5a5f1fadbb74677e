//! Moves as people write them: SAN, long algebraic or UCI, with or without annotations.

use super::{Move, Notation, Position, Role, Square, moves::Kind};

/// As in Unicode, where White's come before Black's.
const FIGURINES: &str = "♔♕♖♗♘♙♚♛♜♝♞♟";

/// The one legal move that `word` can mean.
pub fn read(position: &Position, word: &str) -> Option<Move> {
    let word = word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    let letter = |c| {
        let figurine = FIGURINES
            .chars()
            .zip("KQRBNP".chars().cycle())
            .find(|it| it.0 == c);
        Some(figurine.map_or(c, |(_, letter)| letter)).filter(char::is_ascii_alphanumeric)
    };
    let bare = word
        .trim_end_matches("e.p")
        .replace(['x', '×', ':', '-', '–', '='], "");
    let bare: String = bare.chars().map(letter).collect::<Option<_>>()?;
    let moves = position.legal_moves();
    let only = |fits: &dyn Fn(Move) -> bool| {
        let mut found = moves.iter().copied().filter(|&mv| fits(mv));
        found.next().filter(|_| found.next().is_none())
    };
    if bare.chars().all(|c| "Oo0".contains(c)) {
        let length = |mv: Move| if mv.to() > mv.from() { 2 } else { 3 };
        return only(&|mv| mv.kind() == Kind::Castle && length(mv) == bare.len());
    }
    let (squares, promotion) = bare.split_at(bare.rfind(char::is_numeric)? + 1);
    let promotion = match promotion.as_bytes() {
        [] => None,
        &[letter] => Some(Role::from_letter(letter.into())?),
        _ => return None,
    };
    let (origin, to) = squares.split_at(squares.len().checked_sub(2)?);
    let to = Square::parse(to)?;
    let (role, origin) = match origin.chars().next().filter(char::is_ascii_uppercase) {
        Some(letter) => (Role::from_letter(letter)?, &origin[1..]),
        None => (Role::Pawn, origin),
    };
    let comes_from = |from: Square| match origin {
        // A pawn that names no file goes straight on: `e5` never means `dxe5`.
        "" => role != Role::Pawn || from.file() == to.file(),
        _ => from.to_string().contains(origin),
    };
    only(&|mv| {
        (mv.to(), mv.promotion()) == (to, promotion)
            && mv.kind() != Kind::Castle
            && position.role_at(mv.from()) == Some(role)
            && comes_from(mv.from())
    })
    .or_else(|| Notation::Standard.read(position, &bare))
}
