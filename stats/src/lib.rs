//! SPRT, Elo and outlier statistics for chess engine tests.
