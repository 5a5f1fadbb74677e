//! Move ordering. The sooner the best move is tried, the more alpha-beta can skip.

use super::searcher::Searcher;
use crate::chess::{MAX_MOVES, Move, Role, Wanted};

/// How much the worth of a captured piece weighs against the capture's history.
const VICTIM_WEIGHT: i32 = 16;
/// The priority of the killer move, which is above that of any history.
const KILLER: i32 = 100_000;
/// Priorities lose these bits in order to fit beside their moves.
const DROPPED_BITS: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    TableMove,
    ListNoisy,
    GoodNoisy,
    ListQuiet,
    Quiet,
    BadNoisy,
}

/// Yields the legal moves, the most promising first. It generates and sorts them as it goes, since
/// most nodes need only a few.
pub struct Picker {
    stage: Stage,
    table_move: Option<Move>,
    killer: Option<Move>,
    wants_quiet: bool,
    wants_bad: bool,
    /// Each has its priority in the high half and its move in the low. Those in `..bad` were put
    /// off, and those in `next..end` are waiting.
    entries: [i32; MAX_MOVES],
    bad: usize,
    next: usize,
    end: usize,
}

impl Picker {
    /// `table_move` may be illegal after a hash collision, so it is checked before it is returned.
    #[inline]
    pub fn new(table_move: Option<Move>, killer: Option<Move>) -> Self {
        Self {
            stage: Stage::TableMove,
            table_move,
            killer,
            wants_quiet: true,
            wants_bad: true,
            entries: [0; MAX_MOVES],
            bad: 0,
            next: 0,
            end: 0,
        }
    }

    pub fn skip_quiet_moves(&mut self) {
        self.wants_quiet = false;
    }

    pub fn keep_to_good_captures(&mut self) {
        (self.wants_quiet, self.wants_bad) = (false, false);
    }

    pub fn next(&mut self, searcher: &Searcher) -> Option<Move> {
        let position = searcher.position();
        loop {
            match self.stage {
                Stage::TableMove => {
                    self.stage = Stage::ListNoisy;
                    if self
                        .table_move
                        .is_some_and(|table_move| position.is_legal(table_move))
                    {
                        return self.table_move;
                    }
                }
                Stage::ListNoisy => {
                    position.generate(Wanted::Noisy, &mut |mv| {
                        self.add(mv, searcher.noisy_priority(mv));
                    });
                    self.stage = Stage::GoodNoisy;
                }
                Stage::GoodNoisy => match self.take_best() {
                    Some(mv)
                        if mv.promotion().is_none_or(|role| role == Role::Queen)
                            && position.gains_at_least(mv, 0) =>
                    {
                        return Some(mv);
                    }
                    Some(mv) => {
                        self.entries[self.bad] = mv.to_bits().into();
                        self.bad += 1;
                    }
                    None => self.stage = Stage::ListQuiet,
                },
                Stage::ListQuiet => {
                    if self.wants_quiet {
                        let killer = self.killer;
                        let priority = |mv| {
                            if Some(mv) == killer {
                                KILLER
                            } else {
                                searcher.quiet_history(mv)
                            }
                        };
                        position.generate(Wanted::Quiet, &mut |mv| self.add(mv, priority(mv)));
                    }
                    self.stage = Stage::Quiet;
                }
                Stage::Quiet if self.wants_quiet && self.next < self.end => {
                    return self.take_best();
                }
                Stage::Quiet => (self.stage, self.next, self.end) = (Stage::BadNoisy, 0, self.bad),
                Stage::BadNoisy => {
                    return (self.wants_bad && self.next < self.end).then(|| self.take_next())?;
                }
            }
        }
    }

    fn add(&mut self, mv: Move, priority: i32) {
        if Some(mv) != self.table_move {
            self.entries[self.end] =
                (priority >> DROPPED_BITS) << u16::BITS | i32::from(mv.to_bits());
            self.end += 1;
        }
    }

    fn take_best(&mut self) -> Option<Move> {
        let (first, rest) = self.entries[self.next..self.end].split_first_mut()?;
        // One pass with no branch to mispredict, which leaves the greatest in front.
        let mut best = *first;
        for entry in rest {
            (best, *entry) = (best.max(*entry), best.min(*entry));
        }
        *first = best;
        self.take_next()
    }

    #[expect(clippy::cast_possible_truncation, reason = "the move is the low half")]
    fn take_next(&mut self) -> Option<Move> {
        self.next += 1;
        Move::from_bits(self.entries[self.next - 1].cast_unsigned() as u16)
    }
}

impl Searcher<'_> {
    fn noisy_priority(&self, mv: Move) -> i32 {
        let material = self.position().victim(mv).map_or(0, Role::worth)
            + mv.promotion().map_or(0, Role::worth);
        VICTIM_WEIGHT * material + self.noisy_history(mv)
    }
}
