//! The board and castling fields of a FEN. Reading the board is most of the work in a large book,
//! so it is done here by table, with no branch on each character.

use shakmaty::{Bitboard, Board, ByColor, ByRole, Color, File, Role, Square};

/// Every character of a board field, in the order of their slots.
const SYMBOLS: &[u8] = b"pnbrqkPNBRQK/12345678";
const PIECE_SLOTS: usize = 12;
const SLASH_SLOT: usize = 12;
const UNKNOWN_SLOT: usize = SYMBOLS.len();
/// The squares before which a slash belongs, numbered in reading order.
const RANK_STARTS: u64 = 0x0101_0101_0101_0100;

/// For each byte, its slot and the squares that it stands for.
static MEANINGS: [(usize, usize); 256] = {
    let mut meanings = [(UNKNOWN_SLOT, 0); 256];
    let mut slot = 0;
    while slot < SYMBOLS.len() {
        let squares = if slot < PIECE_SLOTS {
            1
        } else {
            slot - SLASH_SLOT
        };
        meanings[SYMBOLS[slot] as usize] = (slot, squares);
        slot += 1;
    }
    meanings
};

pub(super) fn board(field: &str) -> Option<Board> {
    let (mut slots, mut square) = ([0_u64; UNKNOWN_SLOT + 1], 0);
    for byte in field.bytes() {
        let (slot, squares) = MEANINGS[usize::from(byte)];
        slots[slot] ^= 1 << (square % 64);
        square += squares;
        slots[UNKNOWN_SLOT] |= u64::from(slot == UNKNOWN_SLOT);
    }
    if square != 64 || slots[SLASH_SLOT] != RANK_STARTS || slots[UNKNOWN_SLOT] != 0 {
        return None;
    }
    let (black, white) = slots[..PIECE_SLOTS].split_at(Role::ALL.len());
    let squares = |bits: u64| Bitboard(bits).flip_vertical();
    let by_role = ByRole::new_with(|role| {
        let slot = usize::from(role) - usize::from(Role::Pawn);
        squares(black[slot] | white[slot])
    });
    let by_color = ByColor { black, white }.map(|slots| squares(slots.iter().sum()));
    Board::try_from_bitboards(by_role, by_color).ok()
}

/// The rooks that may castle. `K` and `Q` name the outermost rook; other letters name its file.
pub(super) fn castling_rights(field: &str, board: &Board) -> Option<Bitboard> {
    if field == "-" {
        return Some(Bitboard::EMPTY);
    }
    let rook = |letter: char| {
        let color = Color::from_white(letter.is_ascii_uppercase());
        let pieces = (board.rooks() | board.kings()) & board.by_color(color) & color.backrank();
        let on_file = |file| Square::from_coords(file, color.backrank());
        // A right that has no rook lands on a square with none, which makes the position illegal.
        match letter.to_ascii_lowercase() {
            'k' => Some(pieces.last().unwrap_or(on_file(File::H))),
            'q' => Some(pieces.first().unwrap_or(on_file(File::A))),
            file => File::from_char(file).map(on_file),
        }
    };
    field.chars().map(rook).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boards_are_read_as_shakmaty_reads_them() {
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..5000 {
            let mut field = b"r3k2r/1b3ppp/8/qn6/3PP3/2N1B3/7Q/R3K2R".to_vec();
            let at = random.usize(..field.len() - 1);
            let insert = random.choose_multiple(b"pNkQ/1280x".iter().copied(), at % 3);
            field.splice(at..at + random.usize(..3), insert);
            let board = board(str::from_utf8(&field).unwrap());
            assert_eq!(board, Board::from_ascii_board_fen(&field).ok());
            accepted += usize::from(board.is_some());
        }
        assert!(accepted > 500);
    }
}
