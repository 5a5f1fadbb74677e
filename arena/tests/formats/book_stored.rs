//! The binary form of a book, and the built-in books.

use std::collections::HashSet;

use elomill_arena::{Book, BookError, Variant};
use shakmaty::{EnPassantMode, Position, zobrist::Zobrist64};

use crate::support::{book, fen, fens, openings};

const TEN_OPENINGS: &str = "a3\nb3\nc3\nd3\ne3\nf3\ng3\nh3\nNf3\nNc3";

#[test]
fn no_opening_repeats_before_the_book_is_used_up() {
    let book = book(TEN_OPENINGS);
    let order = |seed| -> Vec<_> {
        (0..20)
            .map(|pair| fen(&book.opening(seed, pair).unwrap()))
            .collect()
    };
    let first = order(1);
    assert_eq!(first[..10].iter().collect::<HashSet<_>>().len(), 10);
    assert_eq!(first[..10], first[10..]);
    assert_ne!(first, order(2));
    assert_eq!(fen(&book.opening(1, u64::MAX).unwrap()), first[5]);
}

#[test]
fn the_format_never_changes() {
    let header = b"EMBK\x01\x00\x02\0\0\0".as_slice();
    let e4 = b"\x00\x0C\x07".as_slice();
    let rook_ending = b"\x0A\x10\0\0\0\0\0\0\x11\xAD\x0B".as_slice();
    let index = b"\x0A\0\0\0\x0D\0\0\0".as_slice();
    let stored = [header, e4, rook_ending, index].concat();
    let read = book("1. e4 *\n[FEN \"4k3/8/8/8/8/8/8/R3K3 w Q - 0 1\"]");
    assert_eq!(read.as_bytes(), stored);
    assert_eq!(fens(&Book::from_bytes(stored).unwrap()), fens(&read));
}

#[test]
fn foreign_bytes_are_refused() {
    let bytes = book(TEN_OPENINGS).as_bytes().to_vec();
    for length in 0..bytes.len() {
        assert!(
            Book::from_bytes(bytes[..length].to_vec()).is_err(),
            "{length}"
        );
    }
    let empty = Book::from_bytes(b"EMBK\x01\0\0\0\0\0".to_vec());
    assert!(matches!(empty, Err(BookError::Damaged)));
    let later = Book::from_bytes(b"EMBK\x02\0\0\0\0\0".to_vec());
    assert!(matches!(later, Err(BookError::Version(2))));
}

#[test]
fn the_built_in_book_has_500_000_distinct_playable_positions() {
    let mut keys = HashSet::new();
    for opening in openings(&Book::built_in(Variant::Standard)) {
        let position = opening.position();
        assert!(!position.is_game_over());
        assert!(keys.insert(position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal)));
    }
    assert!(keys.len() >= 500_000);
}

#[test]
fn the_built_in_chess960_book_has_every_start_position() {
    let book = Book::built_in(Variant::Chess960);
    assert_eq!(Book::from_bytes(book.as_bytes().to_vec()).unwrap(), book);
    assert_eq!((book.len(), book.variant()), (245_760, Variant::Chess960));
    let (mut starts, mut positions) = (HashSet::new(), HashSet::new());
    for opening in openings(&book).take(15_000) {
        assert_eq!(opening.start().castles().castling_rights().count(), 4);
        starts.insert(opening.start().board().clone());
        assert!(positions.insert(opening.position().board().clone()));
    }
    assert_eq!(starts.len(), 960);
}
