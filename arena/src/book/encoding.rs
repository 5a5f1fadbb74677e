//! The binary form of a book. Stored tests depend on it, so a change needs a new version.
//!
//! | Part | Bytes |
//! |---|---|
//! | Header | `EMBK`, the version, the [`Kind`], the number of openings |
//! | Each opening | The length of its packed position (0 for the standard start), that position, its packed moves |
//! | Index | For each opening, the offset at which it begins |
//!
//! Counts and offsets are 32 bits wide, least significant byte first.

use shakmaty::packed::{PackedSetup, PackedUciMove};
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, Setup};

use super::{BookError, chess960};
use crate::{Opening, Variant};

const MAGIC: [u8; 4] = *b"EMBK";
const VERSION: u8 = 1;
const HEADER_BYTES: usize = 10;
const OFFSET_BYTES: usize = size_of::<u32>();

#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub(super) enum Kind {
    Standard = 0,
    Chess960 = 1,
    /// Nothing follows the header: each opening is worked out from its number.
    BuiltInChess960 = 2,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Header {
    pub(super) kind: Kind,
    pub(super) count: u32,
}

impl Header {
    /// Reads the header of `book` and checks that its count matches the rest.
    pub(super) fn read(book: &[u8]) -> Result<Self, BookError> {
        let rest = book.strip_prefix(&MAGIC).ok_or(BookError::Damaged)?;
        let (&[version, kind, count @ ..], body) = rest
            .split_first_chunk::<{ HEADER_BYTES - MAGIC.len() }>()
            .ok_or(BookError::Damaged)?;
        if version != VERSION {
            return Err(BookError::Version(version));
        }
        let kind = Kind::from_repr(kind).ok_or(BookError::Damaged)?;
        let count = u32::from_le_bytes(count);
        let is_whole = match kind {
            Kind::BuiltInChess960 => count == chess960::OPENINGS && body.is_empty(),
            Kind::Standard | Kind::Chess960 => has_valid_index(book, count),
        };
        is_whole
            .then_some(Self { kind, count })
            .ok_or(BookError::Damaged)
    }

    pub(super) fn variant(self) -> Variant {
        match self.kind {
            Kind::Standard => Variant::Standard,
            Kind::Chess960 | Kind::BuiltInChess960 => Variant::Chess960,
        }
    }

    /// The opening that was pushed as number `number`, from 0. `None` if the book is damaged.
    pub(super) fn decode(self, book: &[u8], number: usize) -> Option<Opening> {
        let (openings, index) = split_index(book, self.count)?;
        let end = offset(index, number + 1).unwrap_or(openings.len());
        let (&setup_length, rest) = openings.get(offset(index, number)?..end)?.split_first()?;
        let (setup, moves) = rest.split_at_checked(setup_length.into())?;
        let setup = match setup {
            [] => Setup::initial(),
            packed => PackedSetup::try_from_bytes(packed)
                .ok()?
                .unpack_standard()
                .ok()?,
        };
        let start: Chess = setup.position(self.variant().castling_mode()).ok()?;
        let (moves, []) = moves.as_chunks() else {
            return None;
        };
        let mut position = start.clone();
        let moves = moves.iter().map(|&packed| {
            let uci = PackedUciMove::from_bytes(packed).unpack();
            let mv = uci.to_move(&position).ok()?;
            position.play_unchecked(mv);
            Some(mv)
        });
        Opening::new(start, moves.collect::<Option<_>>()?).ok()
    }

    pub(super) fn to_bytes(self) -> Vec<u8> {
        [
            &MAGIC[..],
            &[VERSION, self.kind as u8],
            &self.count.to_le_bytes(),
        ]
        .concat()
    }
}

/// Builds a book, one opening at a time.
pub(super) struct Encoder {
    header: Header,
    bytes: Vec<u8>,
    index: Vec<u8>,
}

impl Encoder {
    pub(super) fn new(variant: Variant) -> Self {
        let kind = match variant {
            Variant::Standard => Kind::Standard,
            Variant::Chess960 => Kind::Chess960,
        };
        Self {
            header: Header { kind, count: 0 },
            bytes: vec![0; HEADER_BYTES],
            index: Vec::new(),
        }
    }

    /// Adds what [`encode`] made.
    pub(super) fn push(&mut self, opening: &[u8]) {
        // The limit on a book's size keeps offsets within 32 bits. Were one to overflow, the zero
        // in its place would make `Book::from_bytes` refuse the book.
        let offset = u32::try_from(self.bytes.len()).unwrap_or_default();
        self.index.extend(offset.to_le_bytes());
        self.bytes.extend_from_slice(opening);
        self.header.count += 1;
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.bytes[..HEADER_BYTES].copy_from_slice(&self.header.to_bytes());
        self.bytes.append(&mut self.index);
        self.bytes.shrink_to_fit();
        self.bytes
    }
}

pub(super) fn encode(opening: &Opening) -> Option<Vec<u8>> {
    let setup = opening.start().to_setup(EnPassantMode::Always);
    let mut bytes = if setup == Setup::initial() {
        vec![0]
    } else {
        let packed = PackedSetup::pack_standard(&setup).ok()?;
        let packed = packed.as_bytes();
        [&[u8::try_from(packed.len()).ok()?], packed].concat()
    };
    for mv in opening.moves() {
        bytes.extend(PackedUciMove::pack(mv.to_uci(CastlingMode::Chess960)).to_bytes());
    }
    Some(bytes)
}

/// Whether the openings start after the header, follow each other and end before the index.
fn has_valid_index(book: &[u8], count: u32) -> bool {
    split_index(book, count).is_some_and(|(openings, index)| {
        let offsets = (0..).map_while(|number| offset(index, number));
        offset(index, 0) == Some(HEADER_BYTES)
            && offsets.chain([openings.len()]).is_sorted_by(|a, b| a < b)
    })
}

/// Everything before the index, and the index.
fn split_index(book: &[u8], count: u32) -> Option<(&[u8], &[u8])> {
    let index_bytes = OFFSET_BYTES.checked_mul(count as usize)?;
    book.split_at_checked(book.len().checked_sub(index_bytes)?)
}

fn offset(index: &[u8], number: usize) -> Option<usize> {
    let (offsets, _) = index.as_chunks::<OFFSET_BYTES>();
    Some(u32::from_le_bytes(*offsets.get(number)?) as usize)
}
