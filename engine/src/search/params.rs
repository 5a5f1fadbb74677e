//! The numbers that shape the search, in one place for tuning. Depths are in plies and margins
//! in centipawns.

pub const NULL_MOVE_MIN_DEPTH: i32 = 2;
pub const NULL_MOVE_REDUCTION: i32 = 3;
/// The null move is reduced one ply more for each so many plies of depth.
pub const NULL_MOVE_DEPTH_STEP: i32 = 4;

pub const LATE_MOVE_MIN_DEPTH: i32 = 3;
/// So many moves of each node are never reduced.
pub const EARLY_MOVES: usize = 2;
/// A late move loses `(BASE + SLOPE * log2(depth) * log2(moves tried)) / 100` plies.
pub const LATE_MOVE_BASE: u32 = 90;
pub const LATE_MOVE_SLOPE: u32 = 25;

/// What a capture might gain besides the piece that it takes.
pub const DELTA_MARGIN: i32 = 150;

pub const HISTORY_LIMIT: i32 = 16_384;
pub const HISTORY_BONUS_PER_DEPTH: i32 = 150;
pub const HISTORY_MAX_BONUS: i32 = 1_500;

/// The clock is spread over at most so many moves.
pub const MOVES_HORIZON: u32 = 24;
/// Less than all of the increment is planned with, which leaves a reserve on the clock.
pub const INCREMENT_PERCENT: u32 = 60;
/// The soft and hard limits, of a move's share of the clock.
pub const SOFT_LIMIT_PERCENT: u32 = 65;
pub const HARD_LIMIT_PERCENT: u32 = 300;
/// No move takes more of the time that is left.
pub const MAX_CLOCK_PERCENT: u32 = 60;
