//! The transposition table: what earlier visits found out about a position.

use std::{
    collections::TryReserveError,
    sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed},
};

use super::score::{self, Score, Window};
use crate::{chess::Move, random};

const SLOTS_PER_MEGABYTE: usize = (1 << 20) / size_of::<AtomicU64>();
/// An entry gives way to one from the same search that is at most so much shallower.
const REPLACEMENT_SLACK: i32 = 3;
const BOUND_BITS: u32 = 2;
const BOUND_MASK: u8 = (1 << BOUND_BITS) - 1;

/// How a stored score relates to the true one. Zero is left to mark an empty slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bound {
    Lower = 1,
    Upper = 2,
    Exact = 3,
}

impl Bound {
    pub fn of(score: Score, window: Window) -> Self {
        if score >= window.beta {
            Self::Lower
        } else if score <= window.alpha {
            Self::Upper
        } else {
            Self::Exact
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub best_move: Option<Move>,
    pub score: Score,
    pub bound: Bound,
    pub depth: i32,
}

impl Entry {
    /// Whether the score makes a search to `depth` in `window` needless.
    pub fn settles(&self, depth: i32, window: Window) -> bool {
        self.depth >= depth
            && (self.bound == Bound::Exact || self.bound == Bound::of(self.score, window))
    }

    /// Whether the bound shows that the true score lies on its side of `evaluation`.
    pub fn overrules(&self, evaluation: Score) -> bool {
        match self.bound {
            Bound::Lower => self.score > evaluation,
            Bound::Upper => self.score < evaluation,
            Bound::Exact => true,
        }
    }

    /// The stored score if it is a better estimate than `evaluation`, or else that.
    pub fn refine(&self, evaluation: Score) -> Score {
        if self.overrules(evaluation) && !score::is_mate(self.score) {
            self.score
        } else {
            evaluation
        }
    }
}

/// An entry as it is stored: one word, so that threads never see half of one.
#[derive(Clone, Copy)]
struct Packed {
    /// The key's low bits. Its high bits choose the slot.
    check: u16,
    best_move: u16,
    score: i16,
    depth: u8,
    age_and_bound: u8,
}

#[expect(
    clippy::cast_possible_truncation,
    reason = "each cast picks out one field"
)]
impl Packed {
    fn check_of(key: u64) -> u16 {
        key as u16
    }

    fn load(slot: &AtomicU64) -> Self {
        let word = slot.load(Relaxed);
        Self {
            check: word as u16,
            best_move: (word >> 16) as u16,
            score: ((word >> 32) as u16).cast_signed(),
            depth: (word >> 48) as u8,
            age_and_bound: (word >> 56) as u8,
        }
    }

    fn save(self, slot: &AtomicU64) {
        let word = u64::from(self.check)
            | u64::from(self.best_move) << 16
            | u64::from(self.score.cast_unsigned()) << 32
            | u64::from(self.depth) << 48
            | u64::from(self.age_and_bound) << 56;
        slot.store(word, Relaxed);
    }

    fn bound(self) -> Option<Bound> {
        let bounds = [
            None,
            Some(Bound::Lower),
            Some(Bound::Upper),
            Some(Bound::Exact),
        ];
        bounds[usize::from(self.age_and_bound & BOUND_MASK)]
    }

    fn age(self) -> u8 {
        self.age_and_bound & !BOUND_MASK
    }
}

/// A hash table of search results.
pub struct Table {
    slots: Vec<AtomicU64>,
    /// Counts searches, in the bits above the bound.
    age: AtomicU8,
}

impl Default for Table {
    fn default() -> Self {
        Self::with_megabytes(Self::DEFAULT_MEGABYTES)
            .expect("there is memory for the default table")
    }
}

impl Table {
    /// The size of the default table.
    pub const DEFAULT_MEGABYTES: usize = 16;

    /// An empty table of at least one megabyte, if the system has the memory.
    pub fn with_megabytes(megabytes: usize) -> Result<Self, TryReserveError> {
        let len = megabytes.max(1).saturating_mul(SLOTS_PER_MEGABYTE);
        let mut slots = Vec::new();
        slots.try_reserve_exact(len)?;
        slots.resize_with(len, AtomicU64::default);
        Ok(Self {
            slots,
            age: AtomicU8::new(0),
        })
    }

    /// Makes the table as good as new.
    pub fn clear(&self) {
        for slot in &self.slots {
            slot.store(0, Relaxed);
        }
        self.age.store(0, Relaxed);
    }

    /// How many of a thousand slots the current search has filled.
    pub fn permille_full(&self) -> usize {
        let age = self.age.load(Relaxed);
        let sample = self.slots.iter().take(1000).map(Packed::load);
        sample
            .filter(|packed| packed.bound().is_some() && packed.age() == age)
            .count()
    }

    /// Marks all entries as old: still useful, but the first to be replaced.
    pub(super) fn begin_search(&self) {
        self.age.fetch_add(1 << BOUND_BITS, Relaxed);
    }

    /// Starts to bring a slot into the processor's cache, which takes as long as making a move.
    pub(super) fn prefetch(&self, key: u64) {
        #[cfg(not(target_arch = "x86_64"))]
        std::hint::black_box(self.slot(key).load(Relaxed));
        #[cfg(target_arch = "x86_64")]
        #[expect(unsafe_code, reason = "the instruction has no safe form")]
        // SAFETY: every x86-64 processor has it, and it changes no memory.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.slot(key).as_ptr().cast());
        }
    }

    /// The entry may belong to another position, so its move must not be trusted to be legal.
    pub(super) fn probe(&self, key: u64, ply: usize) -> Option<Entry> {
        let packed = Packed::load(self.slot(key));
        if packed.check != Packed::check_of(key) {
            return None;
        }
        Some(Entry {
            best_move: Move::from_bits(packed.best_move),
            score: score::relative_to_root(packed.score.into(), ply),
            bound: packed.bound()?,
            depth: packed.depth.into(),
        })
    }

    pub(super) fn store(&self, key: u64, ply: usize, entry: Entry) {
        let (slot, check, age) = (
            self.slot(key),
            Packed::check_of(key),
            self.age.load(Relaxed),
        );
        let old = Packed::load(slot);
        let old_is_better =
            old.age() == age && i32::from(old.depth) > entry.depth + REPLACEMENT_SLACK;
        if old_is_better && entry.bound != Bound::Exact {
            return;
        }
        let score = score::relative_to_node(entry.score, ply);
        let (Ok(score), Ok(depth)) = (score.try_into(), entry.depth.try_into()) else {
            return;
        };
        let known_move = if old.check == check { old.best_move } else { 0 };
        let best_move = entry.best_move.map_or(known_move, Move::to_bits);
        Packed {
            check,
            best_move,
            score,
            depth,
            age_and_bound: age | entry.bound as u8,
        }
        .save(slot);
    }

    fn slot(&self, key: u64) -> &AtomicU64 {
        &self.slots[random::scale(key, self.slots.len())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Position;

    const KEY: u64 = 0x1234_5678_9abc_def0;

    fn entry(score: Score, depth: i32) -> Entry {
        Entry {
            best_move: Some(Position::default().legal_moves()[0]),
            score,
            bound: Bound::Lower,
            depth,
        }
    }

    #[test]
    fn an_entry_comes_back_under_its_own_key_until_cleared() {
        let table = Table::default();
        table.store(KEY, 3, entry(-250, 7));
        assert_eq!(table.probe(KEY, 5), Some(entry(-250, 7)));
        assert_eq!(table.probe(KEY + 1, 5), None);
        table.clear();
        assert_eq!(table.probe(KEY, 5), None);
    }

    #[test]
    fn a_mate_keeps_its_distance_from_the_position() {
        let table = Table::default();
        table.store(KEY, 3, entry(score::mated_at(7), 4));
        assert_eq!(table.probe(KEY, 5), Some(entry(score::mated_at(9), 4)));
    }

    #[test]
    fn a_deep_entry_gives_way_only_once_it_is_old() {
        let table = Table::default();
        table.store(KEY, 0, entry(1, 12));
        table.store(KEY + 1, 0, entry(2, 1));
        assert_eq!(table.probe(KEY, 0), Some(entry(1, 12)));
        table.begin_search();
        table.store(KEY + 1, 0, entry(2, 1));
        assert_eq!(table.probe(KEY + 1, 0), Some(entry(2, 1)));
    }
}
