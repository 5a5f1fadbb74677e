//! Counts finished games, says what is due after each, and saves the tournament.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use elomill_arena::{Outcome, OutputFile};
use shakmaty::{ByColor, Color};

use crate::console::Console;
use crate::player::Player;
use crate::record::{Termination, Verdict};
use crate::report;
use crate::schedule::Fixture;
use crate::settings::{Output, Settings};
use crate::sprt::Test;
use crate::tally::Tally;

pub struct Standings<'a> {
    settings: &'a Settings,
    console: &'a Console,
    test: Option<Test>,
    /// The results of the first engine of each meeting.
    tallies: BTreeMap<[usize; 2], Tally>,
    /// That engine's half-points in each pair of which only one game has ended.
    halves: HashMap<u64, u8>,
    /// Each engine's losses on time, and by a crash or a stall.
    faults: BTreeMap<usize, [u64; 2]>,
    /// With those of earlier runs.
    pub games: u64,
    pub is_decided: bool,
}

impl<'a> Standings<'a> {
    pub fn new(settings: &'a Settings, console: &'a Console) -> Result<Self> {
        let test = settings.sprt.enabled.then(|| Test::new(settings));
        let saved = settings
            .stats
            .get(&title(settings, [0, 1]))
            .copied()
            .unwrap_or_default();
        Ok(Self {
            settings,
            console,
            test: test.transpose().context("-sprt")?,
            tallies: BTreeMap::from([([0, 1], saved)]),
            halves: HashMap::new(),
            faults: BTreeMap::new(),
            games: saved.games(),
            is_decided: false,
        })
    }

    /// Takes a game of a tournament that has `total`.
    pub fn add(
        &mut self,
        fixture: Fixture,
        players: &ByColor<Player>,
        verdict: &Verdict,
        total: u64,
    ) {
        let (settings, console) = (self.settings, self.console);
        let ByColor { white, black } = players.as_ref().map(|player| &player.entrant.name);
        let (game, result, reason) = (fixture.game, verdict.result(), &verdict.reason);
        console.say(format_args!(
            "Finished game {game} ({white} vs {black}): {result} {{{reason}}}"
        ));

        let first = Color::from_white(fixture.seats.white == fixture.meeting[0]);
        let tally = self.count(fixture, first, verdict);
        let players = [&players[first], &players[!first]];
        let is_due = |count: u64, interval| count.is_multiple_of(interval) || self.games == total;
        let rating_is_due = if settings.report_penta {
            is_due(fixture.pairing, settings.ratinginterval)
                && !self.halves.contains_key(&fixture.pairing)
        } else {
            is_due(self.games, settings.ratinginterval)
        };
        self.print(
            players,
            tally,
            is_due(self.games, settings.scoreinterval),
            rating_is_due,
        );

        if let Some(test) = self.test
            && let Some(accepted) = test.accepted(test.llr(tally))
        {
            self.is_decided = console.halt();
            self.print(players, tally, true, true);
            console.say(match settings.output {
                Output::Fastchess => format!(
                    "SPRT ({}) completed - {accepted} was accepted",
                    report::bounds(test)
                ),
                Output::Cutechess => "Tournament finished".into(),
            });
        }
        if self.games.is_multiple_of(settings.autosaveinterval) {
            // A failure is reported once, by the last save.
            _ = self.save();
        }
    }

    pub fn close(&self) {
        if self.settings.output == Output::Fastchess && !self.faults.is_empty() {
            let lines = self.faults.iter().map(|(&engine, [timeouts, crashes])| {
                let name = &self.settings.engines[engine].name;
                format!("Player: {name}\n  Timeouts: {timeouts}\n  Crashed: {crashes}\n")
            });
            self.console
                .say(format_args!("\n{}", lines.collect::<Vec<_>>().concat()));
        }
        if let Err(error) = self.save() {
            let name = &self.settings.config_name;
            self.console.say(format_args!(
                "Warning: Cannot save the tournament to {name}: {error}"
            ));
        }
    }

    fn count(&mut self, fixture: Fixture, first: Color, verdict: &Verdict) -> Tally {
        self.games += 1;
        let points = match verdict.outcome {
            Outcome::Drawn => 1,
            Outcome::Won(winner) => {
                let kind = [Termination::Time, Termination::Abandoned]
                    .iter()
                    .position(|it| *it == verdict.termination);
                if let Some(kind) = kind {
                    self.faults.entry(fixture.seats[!winner]).or_default()[kind] += 1;
                }
                2 * u8::from(winner == first)
            }
        };
        let tally = self.tallies.entry(fixture.meeting).or_default();
        if !self.settings.report_penta {
            *tally = *tally + Tally::of(&[points]);
        } else if let Some(other) = self.halves.remove(&fixture.pairing) {
            *tally = *tally + Tally::of(&[points, other]);
        } else {
            self.halves.insert(fixture.pairing, points);
        }
        *tally
    }

    fn print(&self, players: [&Player; 2], tally: Tally, score: bool, ratings: bool) {
        if score && self.settings.output == Output::Cutechess {
            self.console.say(report::score(players, tally));
        }
        if ratings {
            let mut totals = vec![Tally::default(); self.settings.engines.len()];
            for (&[first, second], &tally) in &self.tallies {
                totals[first] = totals[first] + tally;
                totals[second] = totals[second] + tally.reversed();
            }
            self.console.say(report::ratings(
                self.settings,
                self.test,
                players,
                tally,
                &totals,
            ));
        }
    }

    fn save(&self) -> Result<()> {
        let titled = |(&meeting, &tally)| (title(self.settings, meeting), tally);
        let saved = Settings {
            stats: self.tallies.iter().map(titled).collect(),
            ..self.settings.clone()
        };
        Ok(OutputFile::write(
            saved.config_name.as_ref(),
            serde_json::to_string_pretty(&saved)? + "\n",
        )?)
    }
}

fn title(settings: &Settings, meeting: [usize; 2]) -> String {
    meeting
        .map(|engine| settings.engines[engine].name.as_str())
        .join(" vs ")
}
