//! Who plays each game, and from which opening.

use std::io::{self, Write};

use anyhow::Result;
use elomill_arena::{BookEntries, Opening, Variant};
use rand_mt::Mt64;
use shakmaty::{ByColor, Chess, EnPassantMode, Position};

use crate::board::Board;
use crate::console::Console;
use crate::settings::{Order, Pairings, Settings};

pub struct Schedule<'a> {
    settings: &'a Settings,
    /// The engines that meet in each round.
    pub meetings: Vec<[usize; 2]>,
    /// The book, and the places in it of the openings that are used, in their order.
    book: Option<(BookEntries, Vec<usize>)>,
    /// The games of earlier runs.
    resumed: u64,
}

/// A game of the schedule.
#[derive(Clone, Copy, Debug)]
pub struct Fixture {
    /// Counted from 1.
    pub game: u64,
    /// The number, from 1, of the games that share two engines and an opening. PGN's `Round`.
    pub pairing: u64,
    /// The engines in the order of the command line, and by colour.
    pub meeting: [usize; 2],
    pub seats: ByColor<usize>,
    opening: u64,
}

impl<'a> Schedule<'a> {
    pub fn new(settings: &'a Settings, resumed: u64, console: &Console) -> Result<Self> {
        let engines = settings.engines.len();
        let seeds = match settings.pairings {
            Pairings::RoundRobin => engines,
            Pairings::Gauntlet => settings.gauntlet_seeds.min(engines),
        };
        let opponents = |first| (first + 1..engines).map(move |second| [first, second]);
        let mut schedule = Self {
            settings,
            meetings: (0..seeds).flat_map(opponents).collect(),
            book: None,
            resumed,
        };
        if !settings.opening.file.is_empty() {
            let entries =
                BookEntries::read(settings.opening.file.as_ref(), settings.variant.into())?;
            let mut places: Vec<_> = (0..entries.count()).collect();
            if settings.opening.order == Order::Random {
                console.say("Indexing opening suite...");
                shuffle(&mut places, settings.seed);
            }
            for skipped in [
                settings.opening.start.saturating_sub(1) as u64,
                resumed / u64::from(settings.games),
            ] {
                places.rotate_left(remainder(skipped, entries.count()));
            }
            // Even if a round has many pairings, fastchess uses no more openings than rounds.
            places.truncate(settings.rounds as usize);
            schedule.book = Some((entries, places));
        }
        // Not among the lines of fastchess, which scripts parse and `-strict` acts on.
        for doubt in schedule.doubts() {
            _ = writeln!(io::stderr(), "warning: {doubt}");
        }
        Ok(schedule)
    }

    /// What makes the results of this schedule misleading.
    fn doubts(&self) -> impl Iterator<Item = &str> {
        let settings = self.settings;
        let openings = self.book.as_ref().map_or(1, |(_, places)| places.len());
        let is_timed = settings.engines.iter().any(|it| it.limit.tc.is_timed());
        let repeats = !is_timed && settings.rounds as usize > openings;
        let fixes_colours =
            settings.games == 1 && !settings.noswap && self.meetings.len().is_multiple_of(2);
        let doubts = [
            repeats.then_some(
                "there are more rounds than openings and no clock, so games will repeat, and the \
                 result will look surer than it is; use a larger book",
            ),
            fixes_colours.then_some(
                "with -games 1, each of these pairings always has the same colours; use -games 2",
            ),
        ];
        doubts.into_iter().flatten()
    }

    /// The games of the whole tournament.
    pub fn total(&self) -> u64 {
        self.meetings.len() as u64
            * u64::from(self.settings.rounds)
            * u64::from(self.settings.games)
    }

    /// The game of this run that has `index`, from 0.
    pub fn fixture(&self, index: u64) -> Option<Fixture> {
        let Settings {
            games,
            noswap,
            reverse,
            ..
        } = *self.settings;
        let (game, pairing) = (
            self.resumed.saturating_add(index + 1),
            index / u64::from(games),
        );
        let meeting @ [first, second] = self.meetings[remainder(pairing, self.meetings.len())];
        let is_swapped = (game % 2 == 0 && !noswap) != reverse;
        let (white, black) = if is_swapped {
            (second, first)
        } else {
            (first, second)
        };
        (game <= self.total()).then(|| Fixture {
            game,
            pairing: self.resumed / u64::from(games) + pairing + 1,
            meeting,
            seats: ByColor { white, black },
            opening: pairing,
        })
    }

    pub fn opening(&self, fixture: Fixture) -> Result<Opening> {
        let Some((entries, places)) = &self.book else {
            return Ok(Opening::default());
        };
        let plies = self.settings.opening.plies.try_into().unwrap_or(usize::MAX);
        let entry = entries.opening(places[remainder(fixture.opening, places.len())], plies)?;
        // Engines are not told of an en passant square that cannot be used.
        let mode = Variant::from(self.settings.variant).castling_mode();
        let start: Chess = entry
            .start()
            .to_setup(EnPassantMode::Legal)
            .position(mode)?;
        // The book stops short of a move that would end the game.
        let mut board = Board::new(start.clone());
        let moves = entry.moves().iter().copied().take_while(|&mv| {
            board.play(mv);
            board.end().is_none()
        });
        Ok(Opening::new(start, moves.collect())?)
    }
}

/// Fisher and Yates's shuffle from the front, with a 64-bit Mersenne Twister.
fn shuffle(places: &mut [usize], seed: u64) {
    let mut random = Mt64::new(seed);
    for at in 0..places.len() {
        places.swap(at, at + remainder(random.next_u64(), places.len() - at));
    }
}

#[expect(clippy::cast_possible_truncation, reason = "it is less than `count`")]
fn remainder(number: u64, count: usize) -> usize {
    (number % count as u64) as usize
}
