//! The main search: fail-soft alpha-beta, as principal variation search.

use super::{
    ordering::Picker,
    score::{self, Score, Window},
    searcher::{Searched, Searcher},
    table::{Bound, Entry},
};
use crate::chess::Move;

/// The table does not know the halfmove clock, so its scores mislead as the fifty-move rule nears.
const MAX_CLOCK_FOR_STORED_SCORES: u16 = 90;

/// The best that a node's moves achieved. It has no move if none exceeded alpha.
struct Best {
    score: Score,
    mv: Option<Move>,
}

impl Searcher<'_> {
    /// The score of the current position, looking `depth` plies ahead. A score outside the window
    /// is only a bound. The `hint` is searched first, or else the table's move.
    pub fn alpha_beta(&mut self, depth: i32, window: Window, hint: Option<Move>) -> Searched {
        self.frame().line.clear();
        if let Some(score) = self.final_score() {
            return Ok(score);
        }
        let depth = depth + self.check_extension();
        if depth <= 0 {
            return self.quiescence(window);
        }

        let key = self.position().key();
        let stored = self.table.probe(key, self.ply);
        if !window.is_open()
            && let Some(score) = self.shortcut(depth, window, stored)?
        {
            return Ok(score);
        }

        let hint = hint.or(stored.and_then(|entry| entry.best_move));
        let Best { score, mv } = self.search_moves(depth, window, hint)?;
        // The best of some moves says little about the position.
        if self.ply > 0 || self.limits.root_moves.is_empty() {
            let entry = Entry {
                best_move: mv,
                score,
                bound: Bound::of(score, window),
                depth,
            };
            self.table.store(key, self.ply, entry);
        }
        Ok(score)
    }

    /// A check has few answers and is often urgent, so it costs no depth.
    fn check_extension(&self) -> i32 {
        (self.ply > 0 && self.position().in_check()).into()
    }

    /// A bound that settles a node off the principal variation without trying its moves.
    fn shortcut(
        &mut self,
        depth: i32,
        window: Window,
        stored: Option<Entry>,
    ) -> Searched<Option<Score>> {
        if let Some(score) = self.mate_distance_cutoff(window) {
            return Ok(Some(score));
        }
        if let Some(entry) = stored
            && entry.settles(depth, window)
            && self.position().halfmove_clock() < MAX_CLOCK_FOR_STORED_SCORES
        {
            return Ok(Some(entry.score));
        }
        self.null_move_cutoff(depth, window)
    }

    fn search_moves(
        &mut self,
        depth: i32,
        mut window: Window,
        hint: Option<Move>,
    ) -> Searched<Best> {
        let moves = self.position().legal_moves();
        if moves.is_empty() {
            return Ok(Best {
                score: self.mate_or_stalemate(),
                mv: None,
            });
        }
        let killer = self.frame().killer;
        let mut picker = Picker::new(moves, |mv| self.priority(mv, hint, killer));
        let mut best = Best {
            score: -score::INFINITE,
            mv: None,
        };
        let mut tried = 0;
        while let Some(mv) = picker.next() {
            if self.ply == 0 && !self.limits.allows_at_root(mv) {
                continue;
            }
            let score = self.search_move(mv, tried, depth, window)?;
            tried += 1;
            best.score = best.score.max(score);
            if score > window.alpha {
                best.mv = Some(mv);
                if score >= window.beta {
                    self.learn_from_cutoff(mv, picker.earlier(), depth);
                    break;
                }
                window.alpha = score;
                self.adopt_line(mv, score);
            }
        }
        Ok(best)
    }

    /// The first move is presumed best. The others only have to be proved worse, which a narrow
    /// and perhaps shallower search does cheaply; one that resists is searched in full.
    fn search_move(&mut self, mv: Move, tried: usize, depth: i32, window: Window) -> Searched {
        let reduction = self.late_move_reduction(mv, tried, depth, window);
        self.after(Some(mv), |child| {
            if tried == 0 {
                return child.reply(depth - 1, window);
            }
            let narrow = Window::above(window.alpha);
            let reduction = if child.position().in_check() {
                0
            } else {
                reduction
            };
            let mut score = child.reply(depth - 1 - reduction, narrow)?;
            if score > window.alpha && reduction > 0 {
                score = child.reply(depth - 1, narrow)?;
            }
            if score > window.alpha && score < window.beta {
                score = child.reply(depth - 1, window)?;
            }
            Ok(score)
        })
    }

    /// Searches with the window and the score of the side that has just moved.
    pub fn reply(&mut self, depth: i32, window: Window) -> Searched {
        Ok(-self.alpha_beta(depth, window.flipped(), None)?)
    }
}
