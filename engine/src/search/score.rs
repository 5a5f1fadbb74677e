//! Scores: centipawns for the side to move, with mates at the far ends of the range.

pub type Score = i32;

/// No line is searched further than this.
pub const MAX_PLY: usize = 128;

pub const DRAW: Score = 0;
const MATE: Score = 32_000;
pub const INFINITE: Score = MATE + 1;
const SLOWEST_MATE: Score = MATE - 2 * plies(MAX_PLY);

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_possible_wrap,
    reason = "at most `MAX_PLY`"
)]
const fn plies(ply: usize) -> Score {
    ply as Score
}

/// The score of being mated `ply` plies from the root. Later is better.
pub const fn mated_at(ply: usize) -> Score {
    plies(ply) - MATE
}

pub const fn is_mate(score: Score) -> bool {
    score.abs() >= SLOWEST_MATE
}

/// Keeps an evaluation from being taken for a mate.
pub fn short_of_mate(score: Score) -> Score {
    score.clamp(1 - SLOWEST_MATE, SLOWEST_MATE - 1)
}

pub const fn is_mated(score: Score) -> bool {
    score <= -SLOWEST_MATE
}

/// Counts a mate from the node at `ply`, so that it holds wherever the position recurs.
pub fn relative_to_node(score: Score, ply: usize) -> Score {
    if is_mate(score) {
        score + score.signum() * plies(ply)
    } else {
        score
    }
}

/// The inverse of [`relative_to_node`].
pub fn relative_to_root(score: Score, ply: usize) -> Score {
    if is_mate(score) {
        score - score.signum() * plies(ply)
    } else {
        score
    }
}

/// The range in which a node's exact score matters.
#[derive(Clone, Copy)]
pub struct Window {
    /// What the side to move is already sure of.
    pub alpha: Score,
    /// What the opponent can already avoid.
    pub beta: Score,
}

impl Window {
    pub const FULL: Self = Self {
        alpha: -INFINITE,
        beta: INFINITE,
    };

    /// The narrowest window, which only asks whether the score exceeds `alpha`.
    pub fn above(alpha: Score) -> Self {
        Self {
            alpha,
            beta: alpha + 1,
        }
    }

    /// The narrowest window, which only asks whether the score reaches `beta`.
    pub fn below(beta: Score) -> Self {
        Self::above(beta - 1)
    }

    /// The same window for the opponent.
    pub fn flipped(self) -> Self {
        Self {
            alpha: -self.beta,
            beta: -self.alpha,
        }
    }

    /// Whether an exact score fits inside, as it does on the principal variation.
    pub fn is_pv(self) -> bool {
        self.beta - self.alpha > 1
    }
}

/// A score as it is told to the outside, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// An advantage in hundredths of a pawn.
    Centipawns(i32),
    /// Mate in so many moves; not positive for the side that is mated.
    Mate(i32),
}

impl From<Score> for Verdict {
    fn from(score: Score) -> Self {
        if is_mate(score) {
            Self::Mate(score.signum() * (MATE - score.abs() + 1) / 2)
        } else {
            Self::Centipawns(score)
        }
    }
}
