//! Makes a book from random moves, keeping the positions that an engine finds playable.

use std::num::NonZeroUsize;

use shakmaty::fen::Fen;
use shakmaty::{Chess, EnPassantMode};

use super::candidates::Candidates;
use super::error::MAX_ENTRIES;
use crate::in_parallel;
use crate::uci::NEVER_ABORT;
use crate::{
    Engine, EngineCommand, EngineOption, Limit, Score, SearchError, StartError, Timeouts, Variant,
};

/// The most positions that an engine scores between two reports of progress.
const POSITIONS_PER_BATCH: usize = 64;
/// The work is given up once the engine has rejected this many positions in a row.
const MAX_REJECTIONS: usize = 1000;

/// Everything that decides which positions a generated book holds, and how fast they come.
#[derive(Clone, Debug)]
pub struct BookGenerator {
    /// The number of positions to keep.
    pub count: u64,
    /// The random moves that lead to each, counting those of both sides.
    pub plies: u32,
    /// The greatest advantage, for either side, in centipawns.
    pub max_score: u32,
    /// The search of each position. Only a node or depth limit gives the same book every time.
    pub limit: Limit,
    /// Picks the random moves.
    pub seed: u64,
    /// Chess960 also draws the start position at random.
    pub variant: Variant,
    /// The engines to run at once, which makes no difference to the book.
    pub threads: NonZeroUsize,
}

/// Why no book was made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GenerateError {
    /// The count is out of range.
    #[error("a book holds from 1 to {MAX_ENTRIES} positions")]
    Count,
    /// The engine did not start.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The engine failed in a search.
    #[error(transparent)]
    Search(#[from] SearchError),
    /// Nearly nothing is kept.
    #[error(
        "the engine scored none of {MAX_REJECTIONS} positions in a row within {0} centipawns; \
         allow a greater score, and check that the engine reports one under this limit"
    )]
    NothingKept(u32),
    /// The random moves lead to too few positions.
    #[error(
        "{plies} random plies lead to only {found} distinct, balanced positions; \
         ask for fewer positions or another number of plies"
    )]
    TooFewPositions {
        /// The random plies of each opening.
        plies: u32,
        /// The positions that were kept.
        found: usize,
    },
}

impl BookGenerator {
    /// Returns the text of an EPD book whose positions `engine` has scored. `progress` is told how
    /// many have been kept so far.
    pub fn run(
        &self,
        engine: &EngineCommand,
        progress: impl FnMut(u64),
    ) -> Result<String, GenerateError> {
        let count = usize::try_from(self.count).ok();
        let count = count
            .filter(|_| (1..=MAX_ENTRIES).contains(&self.count))
            .ok_or(GenerateError::Count)?;
        let mut engines = (0..self.threads.get().min(count))
            .map(|_| start_engine(engine.clone(), self.variant))
            .collect::<Result<Vec<_>, _>>()?;
        let score = |batch: &[Chess]| score_all(&mut engines, batch, self.limit);
        select(self, count, score, progress)
    }
}

/// Keeps the first `count` candidates whose scores are within the generator's window.
fn select(
    generator: &BookGenerator,
    count: usize,
    mut score: impl FnMut(&[Chess]) -> Result<Vec<Option<Score>>, SearchError>,
    mut progress: impl FnMut(u64),
) -> Result<String, GenerateError> {
    let batch_size = generator.threads.get().saturating_mul(POSITIONS_PER_BATCH);
    let mut candidates = Candidates::new(generator.variant, generator.plies, generator.seed).fuse();
    let (mut book, mut found, mut rejections) = (String::new(), 0, 0);
    while found < count {
        let wanted = (count - found).min(batch_size);
        let batch: Vec<_> = candidates.by_ref().take(wanted).collect();
        if batch.is_empty() {
            let plies = generator.plies;
            return Err(GenerateError::TooFewPositions { plies, found });
        }
        for (position, score) in batch.iter().zip(score(&batch)?) {
            if matches!(score, Some(Score::Centipawns(score)) if score.unsigned_abs() <= generator.max_score)
            {
                Fen::from_position(position, EnPassantMode::Legal).append_to_string(&mut book);
                book.push('\n');
                (found, rejections) = (found + 1, 0);
            } else {
                rejections += 1;
            }
            if rejections == MAX_REJECTIONS {
                return Err(GenerateError::NothingKept(generator.max_score));
            }
        }
        progress(found as u64);
    }
    Ok(book)
}

/// Asks for the smallest hash table, because clearing it for each position takes time.
fn start_engine(mut engine: EngineCommand, variant: Variant) -> Result<Engine, StartError> {
    let smallest = |name| EngineOption::preferred(name, "1");
    engine.options.extend(["Threads", "Hash"].map(smallest));
    Engine::launch(&NEVER_ABORT, &engine, variant, Timeouts::default())
}

/// The scores of `positions`, in their order.
fn score_all(
    engines: &mut [Engine],
    positions: &[Chess],
    limit: Limit,
) -> Result<Vec<Option<Score>>, SearchError> {
    let shares = positions.chunks(positions.len().div_ceil(engines.len()));
    let scores = in_parallel(engines.iter_mut().zip(shares), |(engine, share)| {
        let score = |position: &Chess| engine.evaluate(&position.clone().into(), limit);
        share.iter().map(score).collect::<Result<Vec<_>, _>>()
    });
    Ok(scores.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use shakmaty::{Position, Square};

    use super::*;

    fn generator() -> BookGenerator {
        BookGenerator {
            count: 100,
            plies: 8,
            max_score: 50,
            limit: "D=1".parse().unwrap(),
            seed: 1,
            variant: Variant::Standard,
            threads: NonZeroUsize::MIN,
        }
    }

    /// Scores 50 where White's b1 is empty, and otherwise -51.
    fn book(generator: &BookGenerator) -> Result<String, GenerateError> {
        let score = |position: &Chess| {
            let piece = position.board().piece_at(Square::B1);
            Some(Score::Centipawns(piece.map_or(50, |_| -51)))
        };
        select(
            generator,
            100,
            |batch| Ok(batch.iter().map(score).collect()),
            drop,
        )
    }

    #[test]
    fn distinct_positions_within_the_window_are_kept() {
        for variant in [Variant::Standard, Variant::Chess960] {
            let text = book(&BookGenerator {
                variant,
                ..generator()
            })
            .unwrap();
            let boards = text
                .lines()
                .map(|line| line.parse::<Fen>().unwrap().into_setup().board);
            let boards: HashSet<_> = boards.collect();
            assert_eq!(boards.len(), 100);
            assert!(
                boards
                    .iter()
                    .all(|board| board.piece_at(Square::B1).is_none())
            );
        }
    }

    #[test]
    fn the_seed_matters_and_the_threads_do_not() {
        let (text, threads) = (book(&generator()).unwrap(), 5.try_into().unwrap());
        assert_eq!(
            book(&BookGenerator {
                threads,
                ..generator()
            })
            .unwrap(),
            text
        );
        assert_ne!(
            book(&BookGenerator {
                seed: 2,
                ..generator()
            })
            .unwrap(),
            text
        );
    }

    #[test]
    fn hopeless_work_is_given_up() {
        let shallow = book(&BookGenerator {
            plies: 1,
            ..generator()
        });
        assert!(matches!(
            shallow,
            Err(GenerateError::TooFewPositions { found: 2, .. })
        ));
        let narrow = book(&BookGenerator {
            max_score: 49,
            ..generator()
        });
        assert!(matches!(narrow, Err(GenerateError::NothingKept(49))));
    }

    #[test]
    fn a_bad_recipe_is_an_error() {
        let engine = EngineCommand {
            program: "./no-such-engine".into(),
            working_dir: ".".into(),
            ..EngineCommand::default()
        };
        assert!(matches!(
            generator().run(&engine, drop),
            Err(GenerateError::Start(_))
        ));
        let nothing = BookGenerator {
            count: 0,
            ..generator()
        }
        .run(&engine, drop);
        assert!(matches!(nothing, Err(GenerateError::Count)));
    }
}
