//! Many distinct openings from few, by random moves.

use std::collections::HashSet;

use shakmaty::{Chess, Position};

use super::encoding::{Encoder, encode};
use super::entry::{is_over, position_key};
use super::error::MAX_ENTRIES;
use super::permutation::hash;
use super::{Book, BookError};

/// After this many tries in a row give no new position, the book counts as exhausted.
const MAX_FAILED_TRIES: usize = 1000;

/// Why a book does not give the openings that were asked for.
#[derive(Debug, thiserror::Error)]
pub enum RandomizeError {
    /// More were asked for than a book holds.
    #[error("a book holds at most {MAX_ENTRIES} openings")]
    TooMany,
    /// The random moves lead to only so many positions.
    #[error("it gives only about {0} distinct openings")]
    TooFew(u64),
    /// The book cannot be read.
    #[error(transparent)]
    Book(#[from] BookError),
}

impl Book {
    /// A book of `count` distinct positions, each `plies` random moves after an opening of this
    /// one, or one more, so that either colour may be to move.
    pub fn randomized(&self, count: u64, plies: u32, seed: u64) -> Result<Self, RandomizeError> {
        if count > MAX_ENTRIES {
            return Err(RandomizeError::TooMany);
        }
        let (mut encoder, mut seen) = (Encoder::new(self.variant()), HashSet::new());
        let (mut found, mut failures) = (0, 0);
        for attempt in 0.. {
            if found == count {
                break;
            }
            let start = self.opening(seed, attempt)?.position();
            let position = play_random_moves(start, plies, hash(seed, attempt));
            let new = position.filter(|position| seen.insert(position_key(position)));
            match new.and_then(|position| encode(&position.into())) {
                Some(packed) => {
                    encoder.push(&packed);
                    (found, failures) = (found + 1, 0);
                }
                None if failures == MAX_FAILED_TRIES => {
                    return Err(RandomizeError::TooFew(found));
                }
                None => failures += 1,
            }
        }
        Ok(Self::from_bytes(encoder.finish())?)
    }
}

/// The position after the random moves, unless the game ends on the way.
fn play_random_moves(mut position: Chess, plies: u32, seed: u64) -> Option<Chess> {
    for ply in 0..u64::from(plies) + seed % 2 {
        let moves = position.legal_moves();
        let choice = hash(seed, ply).checked_rem(moves.len() as u64)?;
        position.play_unchecked(moves[usize::try_from(choice).ok()?]);
        if is_over(&position) {
            return None;
        }
    }
    Some(position)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Variant;

    #[test]
    fn a_few_openings_give_many_distinct_ones_until_they_run_out() {
        let few = Book::built_in(Variant::Standard)
            .randomized(2, 1, 1)
            .unwrap();
        let many = few.randomized(3000, 2, 7).unwrap();
        let openings: Vec<_> = (0..3000)
            .map(|index| many.opening(0, index).unwrap())
            .collect();
        let keys: HashSet<_> = openings.iter().map(crate::Opening::key).collect();
        assert_eq!((many.len(), keys.len()), (3000, 3000));
        let white = openings.iter().filter(|it| it.start().turn().is_white());
        assert!((500..2500).contains(&white.count()));
        assert_eq!(few.randomized(3000, 2, 7).unwrap(), many);
        assert!(matches!(
            few.randomized(9000, 1, 7),
            Err(RandomizeError::TooFew(100..))
        ));
    }
}
