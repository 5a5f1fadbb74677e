//! Self-play, in which each game has an opening of its own.

use std::fs;
use std::num::NonZeroU64;

use elomill_arena::{Book, RandomizeError};
use elomill_model::{FrozenSpec, Goal};
use elomill_proto::Openings;

use crate::assembly::checked;
use crate::builder::TestBuilder;
use crate::draft::Draft;
use crate::settings::DefaultLength;
use crate::{SettingError, Settings, SubmitError, labels};

const DEFAULT_LENGTH: DefaultLength = DefaultLength::fixed(10_000);
const DEFAULT_RANDOM_PLIES: u32 = 4;
/// A network must also learn how to win a won position, so games go on for longer than in a test.
const DEFAULTS: [(&str, &str); 2] = [("nodes", "5000"), ("resign", "movecount=3 score=2000")];
/// One opening in this many is added, to make up for the games of a worker that is excluded.
const OPENINGS_PER_SPARE: u64 = 10;

pub fn spec(builder: &TestBuilder<'_>, typed: Settings) -> Result<FrozenSpec, SubmitError> {
    let (own, has_name) = (typed.values.clone(), typed.values.name.is_some());
    let typed = typed.with_default_length(DEFAULT_LENGTH);
    // A preset that is named says how to play.
    let typed = if typed.names_preset() {
        typed
    } else {
        typed.over(Settings::of(DEFAULTS)?)
    };
    let mut draft = builder.self_play(typed, None)?;
    let pairs = draft.spec.goal.max_pairs().unwrap_or(NonZeroU64::MIN);
    let openings = match (
        own.genfens.unwrap_or(own.genfens_args.is_some()),
        own.random_plies,
    ) {
        (true, Some(_)) => {
            let problem = "with `genfens`, the engine plays its own random moves; keep one";
            return Err(SettingError::new("random-plies", problem).into());
        }
        (true, None) => {
            let has_book = draft.settings.book.is_some();
            if !has_book {
                "genfens".clone_into(&mut draft.spec.book_name);
            }
            Openings::Genfens {
                from_book: has_book,
                arguments: own.genfens_args.unwrap_or_default(),
            }
        }
        (false, plies) => {
            let unused = "`genfens` is off, so `genfens-args` has no effect";
            builder.warn(own.genfens_args.map(|_| unused.to_owned()));
            randomize(
                builder,
                &mut draft,
                2 * pairs.get(),
                plies.unwrap_or(DEFAULT_RANDOM_PLIES),
            )?;
            Openings::Single
        }
    };
    let mut spec = draft.spec;
    (spec.goal, spec.setup.openings) = (Goal::Datagen { pairs }, openings);
    if !has_name {
        spec.name = labels::clean(&format!("Data from {}", spec.origins.dev.label));
    }
    Ok(checked(spec)?)
}

/// Replaces the book by one with a distinct opening for each game.
fn randomize(
    builder: &TestBuilder<'_>,
    draft: &mut Draft<'_>,
    games: u64,
    plies: u32,
) -> Result<(), SubmitError> {
    let too_few = |openings| {
        let problem = format!(
            "the book gives about {openings} distinct openings for {games} games; play more random moves, or fewer games"
        );
        SettingError::new("random-plies", problem).into()
    };
    if plies == 0 {
        return if draft.openings < games {
            Err(too_few(draft.openings))
        } else {
            Ok(())
        };
    }
    let (blobs, spec) = (builder.inputs.blobs, &mut draft.spec);
    let book = Book::from_bytes(fs::read(blobs.path(spec.setup.book))?)
        .map_err(|error| SettingError::new("book", error))?;
    let randomized = |count| book.randomized(count, plies, spec.setup.seed);
    let book = randomized(games + games / OPENINGS_PER_SPARE)
        .or_else(|_| randomized(games))
        .map_err(|error| match error {
            RandomizeError::TooFew(openings) => too_few(openings),
            RandomizeError::TooMany => SettingError::new(
                "games",
                format!("{error}, one for each game; make several runs, or use `genfens`"),
            )
            .into(),
            RandomizeError::Book(error) => SubmitError::from(SettingError::new("book", error)),
        })?;
    spec.setup.book = blobs.insert(book.as_bytes())?;
    spec.book_name = labels::clean(&format!("{} + {plies} random plies", spec.book_name));
    Ok(())
}
