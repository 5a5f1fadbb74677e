//! Attacks of sliding pieces by magic bitboards: one multiplication hashes the blockers on a
//! piece's rays to a slot that holds its attacks.

use std::{array, iter, sync::LazyLock};

use super::{Bitboard, Square, magic_numbers};

type Directions = [(i8, i8); 4];

const DIAGONAL: Directions = [(1, 1), (1, -1), (-1, -1), (-1, 1)];
const STRAIGHT: Directions = [(0, 1), (1, 0), (0, -1), (-1, 0)];

static BISHOP: LazyLock<Table> = LazyLock::new(|| Table::new(DIAGONAL, &magic_numbers::BISHOP));
static ROOK: LazyLock<Table> = LazyLock::new(|| Table::new(STRAIGHT, &magic_numbers::ROOK));

#[inline]
pub fn bishop(from: Square, occupied: Bitboard) -> Bitboard {
    BISHOP.attacks(from, occupied)
}

#[inline]
pub fn rook(from: Square, occupied: Bitboard) -> Bitboard {
    ROOK.attacks(from, occupied)
}

/// The hash function of one square.
struct Magic {
    /// The squares on which a blocker makes a difference.
    mask: Bitboard,
    number: u64,
    shift: u32,
    first_slot: usize,
}

impl Magic {
    fn new(directions: Directions, from: Square, number: u64, first_slot: usize) -> Self {
        let end_ranks = (Bitboard::rank(0) | Bitboard::rank(7)) & !Bitboard::rank(from.rank());
        let end_files = (Bitboard::file(0) | Bitboard::file(7)) & !Bitboard::file(from.file());
        let mask = walk_rays(directions, from, Bitboard::EMPTY) & !(end_ranks | end_files);
        Self {
            mask,
            number,
            shift: mask.0.count_zeros(),
            first_slot,
        }
    }

    #[expect(
        clippy::cast_possible_truncation,
        reason = "the shift leaves at most 12 bits"
    )]
    fn slot(&self, occupied: Bitboard) -> usize {
        self.first_slot
            + ((occupied & self.mask).0.wrapping_mul(self.number) >> self.shift) as usize
    }

    /// Every subset of the mask.
    fn blocker_sets(&self) -> impl Iterator<Item = Bitboard> {
        iter::successors(Some(self.mask), |set| {
            Some(Bitboard(set.0.checked_sub(1)?) & self.mask)
        })
    }
}

struct Table {
    magics: [Magic; Square::COUNT],
    slots: Vec<Bitboard>,
}

impl Table {
    fn new(directions: Directions, numbers: &[u64; Square::COUNT]) -> Self {
        let mut slots = Vec::new();
        let magics = array::from_fn(|index| {
            let from = Square::from_index(index);
            let magic = Magic::new(directions, from, numbers[index], slots.len());
            slots.resize(slots.len() + (1 << magic.mask.count()), Bitboard::EMPTY);
            for blockers in magic.blocker_sets() {
                slots[magic.slot(blockers)] = walk_rays(directions, from, blockers);
            }
            magic
        });
        Self { magics, slots }
    }

    fn attacks(&self, from: Square, occupied: Bitboard) -> Bitboard {
        self.slots[self.magics[from.index()].slot(occupied)]
    }
}

/// Computes the attacks square by square, to fill the tables.
fn walk_rays(directions: Directions, from: Square, occupied: Bitboard) -> Bitboard {
    let mut attacks = Bitboard::EMPTY;
    for direction in directions {
        for square in iter::successors(from.offset(direction), |square| square.offset(direction)) {
            attacks |= square.bit();
            if occupied.contains(square) {
                break;
            }
        }
    }
    attacks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    /// Tries sparse random numbers until one never sends different attacks to the same slot.
    fn find_number(directions: Directions, from: Square) -> u64 {
        let mut random = Random::new(from.index() as u64);
        let mut magic = Magic::new(directions, from, 0, 0);
        let cases: Vec<_> = magic
            .blocker_sets()
            .map(|set| (set, walk_rays(directions, from, set)))
            .collect();
        let mut slots = vec![(0, Bitboard::EMPTY); cases.len()];
        loop {
            magic.number = random.bits() & random.bits() & random.bits();
            let fits = |&(blockers, attacks)| {
                let (owner, stored) = &mut slots[magic.slot(blockers)];
                if *owner != magic.number {
                    (*owner, *stored) = (magic.number, attacks);
                }
                *stored == attacks
            };
            if cases.iter().all(fits) {
                return magic.number;
            }
        }
    }

    #[test]
    fn the_numbers_are_the_first_that_a_seeded_search_finds() {
        let found = [DIAGONAL, STRAIGHT].map(|directions| {
            array::from_fn(|index| find_number(directions, Square::from_index(index)))
        });
        assert!(
            found == [magic_numbers::BISHOP, magic_numbers::ROOK],
            "found {found:#018x?}"
        );
    }
}
