//! How often each move has refuted a position: by itself, and as an answer to the last two moves.

use super::{ordering::Tried, searcher::Searcher};
use crate::chess::{Color, Move, Position, Role, Square};

/// Each table's values stay within plus or minus this.
const LIMIT: i32 = 16_384;
/// A power of two above the number of landings, so that an index needs no check.
const LANDINGS: usize = 1024;
const PATHS: usize = Color::ALL.len() * Square::COUNT * Square::COUNT;

/// A piece, and the square that it moves to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Landing(usize);

pub struct History {
    /// By the side, and the squares that the move leaves and reaches.
    quiet: Vec<i16>,
    /// By an earlier move's landing, and this one's.
    continuation: Vec<[i16; LANDINGS]>,
    /// By the landing, and the piece that is taken.
    noisy: Vec<[i16; Role::ALL.len()]>,
}

impl Landing {
    /// That of a pass, or of the moves before the root. No pawn lands on its own first rank.
    pub const NONE: Self = Self(0);

    pub fn of(position: &Position, mv: Move) -> Self {
        let role = position.role_at(mv.from()).map_or(0, |role| role as usize);
        let piece = position.turn() as usize * Role::ALL.len() + role;
        Self(piece * Square::COUNT + mv.to().index())
    }

    fn index(self) -> usize {
        self.0 % LANDINGS
    }
}

impl History {
    pub fn new() -> Self {
        Self {
            quiet: vec![0; PATHS],
            continuation: vec![[0; LANDINGS]; LANDINGS],
            noisy: vec![Default::default(); LANDINGS],
        }
    }

    pub fn clear(&mut self) {
        self.quiet.fill(0);
        self.continuation.as_flattened_mut().fill(0);
        self.noisy.as_flattened_mut().fill(0);
    }
}

impl Searcher<'_> {
    #[inline]
    pub fn quiet_history(&self, mv: Move) -> i32 {
        let (history, position) = (&self.memory.history, self.position());
        let landing = Landing::of(position, mv).index();
        let answers = self.frames[self.ply]
            .after
            .map(|earlier| history.continuation[earlier.index()][landing]);
        i32::from(history.quiet[path(position, mv)]) + i32::from(answers[0]) + i32::from(answers[1])
    }

    pub fn noisy_history(&self, mv: Move) -> i32 {
        let (landing, victim) = capture(self.position(), mv);
        self.memory.history.noisy[landing][victim].into()
    }

    /// Promotes the move that refuted the position, and demotes those that `failed` before it. A
    /// capture that works says nothing against the quiet moves.
    pub fn learn_from_cutoff(&mut self, refutation: Move, failed: &Tried, depth: i32) {
        let bonus = self
            .params
            .history_max_bonus
            .min(self.params.history_bonus * depth);
        let is_quiet = self.position().is_quiet(refutation);
        if is_quiet {
            self.frame().killer = Some(refutation);
        }
        self.reward(refutation, bonus);
        for mv in failed.moves() {
            if is_quiet || !self.position().is_quiet(mv) {
                self.reward(mv, -bonus);
            }
        }
    }

    fn reward(&mut self, mv: Move, bonus: i32) {
        let (history, position) = (&mut self.memory.history, self.game.position());
        if !position.is_quiet(mv) {
            let (landing, victim) = capture(position, mv);
            return nudge(&mut history.noisy[landing][victim], bonus, LIMIT);
        }
        nudge(&mut history.quiet[path(position, mv)], bonus, LIMIT);
        let landing = Landing::of(position, mv).index();
        for earlier in self.frames[self.ply].after {
            if earlier != Landing::NONE {
                nudge(
                    &mut history.continuation[earlier.index()][landing],
                    bonus,
                    LIMIT,
                );
            }
        }
    }
}

/// A value moves less the nearer it is to the `limit`, so recent results count most.
#[inline]
pub fn nudge(value: &mut i16, bonus: i32, limit: i32) {
    let old = i32::from(*value);
    *value = (old + bonus - old * bonus.abs() / limit)
        .try_into()
        .unwrap_or(*value);
}

fn path(position: &Position, mv: Move) -> usize {
    (position.turn() as usize * Square::COUNT + mv.from().index()) * Square::COUNT + mv.to().index()
}

/// A promotion that takes nothing has the place of the king, which is never taken.
fn capture(position: &Position, mv: Move) -> (usize, usize) {
    (
        Landing::of(position, mv).index(),
        position.victim(mv).unwrap_or(Role::King) as usize,
    )
}
