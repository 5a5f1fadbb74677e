//! Writing a position as a FEN.

use std::fmt::{self, Write};

use super::{Bitboard, Color, Position, Role, Square};

/// The move number, which a position does not know, is always 1.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranks: Vec<_> = (0..8).rev().map(|rank| self.rank_text(rank)).collect();
        let turn = if self.turn() == Color::White {
            'w'
        } else {
            'b'
        };
        write!(f, "{} {turn} ", ranks.join("/"))?;
        for color in Color::ALL {
            let rooks: Vec<_> = (self.castling_rooks() & self.side(color))
                .into_iter()
                .collect();
            for &rook in rooks.iter().rev() {
                f.write_char(cased(self.castling_letter(color, rook), color))?;
            }
        }
        let no_castling = if self.castling_rooks().is_empty() {
            "-"
        } else {
            ""
        };
        let en_passant = self
            .en_passant()
            .map_or("-".into(), |target| target.to_string());
        write!(f, "{no_castling} {en_passant} {} 1", self.halfmove_clock())
    }
}

impl Position {
    fn rank_text(&self, rank: u8) -> String {
        let letter = |square| match self.role_at(square) {
            Some(role) if self.side(Color::White).contains(square) => {
                cased(role.letter(), Color::White)
            }
            Some(role) => role.letter(),
            None => '1',
        };
        let text: String = (0..8).map(|file| letter(Square::new(file, rank))).collect();
        (2..=8).rev().fold(text, |text, gap| {
            text.replace(&"1".repeat(gap), &gap.to_string())
        })
    }

    /// As in X-FEN: the rook's file is named only if another stands further out.
    fn castling_letter(&self, color: Color, rook: Square) -> char {
        let is_kingside = rook > self.king(color);
        let mut rooks = (self.pieces(color, Role::Rook) & Bitboard::rank(rook.rank())).into_iter();
        match is_kingside {
            _ if rooks.any(|other| other != rook && (other > rook) == is_kingside) => {
                char::from(b'a' + rook.file())
            }
            true => 'k',
            false => 'q',
        }
    }
}

fn cased(letter: char, color: Color) -> char {
    if color == Color::White {
        letter.to_ascii_uppercase()
    } else {
        letter
    }
}
