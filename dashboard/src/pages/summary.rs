//! How a test stands, in the words and figures that its row and its page share.

use elomill_arena::{Side, Sides};
use elomill_model::{Figures, Series, SeriesStatus, State, Test};
use elomill_stats::Speedup;

use crate::chart::Axis;
use crate::text::{FormatCount, FormatFloat, FormatText};

pub struct Summary {
    pub test: Test,
    pub figures: Figures,
}

/// How far a test has come: its LLR between the bounds, or its share of a fixed number of games.
pub struct Gauge {
    /// The ends of the filled part and the place of the needle, as percentages.
    pub from: f64,
    pub to: f64,
    pub needle: f64,
    pub tone: Tone,
    /// For the left end, the present value and the right end.
    pub labels: [String; 3],
}

/// Which way a figure points.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Tone {
    Good,
    Bad,
    Plain,
}

impl Summary {
    pub fn new(test: Test) -> Self {
        let figures = test.figures();
        Self { test, figures }
    }

    /// The state as a viewer means it: a test that nobody is playing is waiting.
    pub fn state(&self) -> State {
        match self.test.progress.state {
            State::Running if self.test.activity.workers == 0 => State::Pending,
            state => state,
        }
    }

    pub fn verdict(&self) -> String {
        state_name(self.state())
    }

    /// Why it waits, or why it ended without a verdict.
    pub fn reason(&self) -> Option<&str> {
        let waiting = self.test.activity.waiting.as_deref();
        waiting.or(self.test.progress.reason.as_deref())
    }

    /// The first line of the reason.
    pub fn headline(&self) -> Option<String> {
        Some(self.reason()?.lines().next()?.capitalized())
    }

    /// The rest of the reason, such as the end of a build's log.
    pub fn log(&self) -> Option<&str> {
        Some(self.reason()?.split_once('\n')?.1.trim_matches('\n'))
    }

    /// What the verdict means.
    pub fn explanation(&self) -> String {
        let Test { activity, spec, .. } = &self.test;
        let favoured = spec.goal.sprt().and_then(|sprt| {
            let bounds = sprt.bounds();
            let (winner, loser) = match self.state() {
                State::Passed => (bounds.elo1, bounds.elo0),
                State::Failed => (bounds.elo0, bounds.elo1),
                _ => return None,
            };
            let unit = self.test.unit_of_bounds();
            Some(format!("The games favour {winner} over {loser} {unit}"))
        });
        let favoured = favoured.or(self.test.progress.speedup().map(Speedup::meaning));
        self.headline().or(favoured).unwrap_or_else(|| {
            if !self.state().is_active() {
                let sweep = self
                    .sweeper()
                    .map(|side| format!(", and {side} won them all"));
                return format!(
                    "It has played {}{}",
                    self.games().of("game"),
                    sweep.unwrap_or_default()
                );
            }
            let waiting = match activity.waiting_pairs {
                0 => String::new(),
                pairs => format!(", with {} waiting for an earlier one", pairs.of("pair")),
            };
            format!(
                "{} games a minute on {} of {}{waiting}",
                (60.0 * activity.games_per_second).roughly(),
                activity.cores.of("core"),
                activity.workers.of("worker"),
            )
        })
    }

    /// The conditions in short: the limit, and the threads if there are several.
    pub fn limits(&self) -> String {
        if self.test.spec.goal.speed_seconds().is_some() {
            return "speed".to_owned();
        }
        let Sides { dev, base } = Sides::from_fn(|side| {
            let engine = &self.test.spec.setup.engines[side];
            match engine.threads().get() {
                1 => engine.limit.to_string(),
                threads => format!("{} on {threads} threads", engine.limit),
            }
        });
        if dev == base {
            dev
        } else {
            format!("{dev} vs {base}")
        }
    }

    pub fn games(&self) -> u64 {
        self.test.progress.tally.games()
    }

    /// Whether it has games between two engines to show.
    pub fn has_result(&self) -> bool {
        self.test.spec.goal.compares() && self.games() > 0 && self.state() != State::Error
    }

    /// The side that has won every game, which leaves Elo without a finite estimate.
    pub fn sweeper(&self) -> Option<Side> {
        let tally = self.test.progress.tally;
        let wins = [(Side::Dev, tally.wins), (Side::Base, tally.losses)];
        wins.into_iter()
            .find(|&(_, wins)| self.has_result() && wins == self.games())
            .map(|(side, _)| side)
    }

    pub fn elo(&self) -> String {
        match self.sweeper() {
            _ if let Some(speedup) = self.test.progress.speedup() => {
                format!("{}%", speedup.percent.signed())
            }
            Some(Side::Dev) => "+∞".to_owned(),
            Some(Side::Base) => "−∞".to_owned(),
            None => or_dash(self.figures.estimate.elo.map(|elo| elo.signed())),
        }
    }

    pub fn elo_error(&self) -> Option<String> {
        if let Some(speedup) = self.test.progress.speedup() {
            return Some(format!("± {:.2}%", speedup.error95));
        }
        let error = self.figures.estimate.elo_error95?;
        Some(format!("± {:.2}", error.max(0.01)))
    }

    /// Plain while the interval holds zero.
    pub fn elo_tone(&self) -> Tone {
        let estimate = self.figures.estimate;
        match estimate.elo.zip(estimate.elo_error95) {
            Some((elo, error)) if elo > error => Tone::Good,
            Some((elo, error)) if elo < -error => Tone::Bad,
            _ => Tone::Plain,
        }
    }

    pub fn gauge(&self) -> Option<Gauge> {
        let Some(sprt) = self.test.spec.goal.sprt() else {
            let expected = || Some(self.games() as f64 + self.test.games_left()?.ceil());
            let fixed = self
                .test
                .spec
                .goal
                .fixed_pairs()
                .map(|pairs| 2 * pairs.get());
            let goal = fixed.map(|games| games as f64).or_else(expected)?;
            let done = Axis::over([0.0, goal]).percent(self.games() as f64);
            return Some(Gauge {
                from: 0.0,
                to: done,
                needle: done,
                tone: Tone::Plain,
                labels: [
                    "0".to_owned(),
                    format!("{:.0}%", done.floor()),
                    fixed.map_or_else(
                        || format!("~{}", goal.roughly_whole()),
                        |games| games.grouped(),
                    ),
                ],
            });
        };
        let axis = Axis::over([sprt.lower(), sprt.upper()]);
        let llr = self.figures.llr;
        let (zero, needle) = (axis.percent(0.0), axis.percent(llr.unwrap_or(0.0)));
        Some(Gauge {
            from: zero.min(needle),
            to: zero.max(needle),
            needle,
            tone: if needle > zero { Tone::Good } else { Tone::Bad },
            labels: [Some(sprt.lower()), llr, Some(sprt.upper())]
                .map(|value| or_dash(value.map(|value| value.signed()))),
        })
    }
}

pub fn state_name(state: State) -> String {
    match state {
        State::Pending => "Waiting".to_owned(),
        other => other.to_string().capitalized(),
    }
}

/// A dash stands for a figure that does not exist yet.
pub fn or_dash(figure: Option<String>) -> String {
    figure.unwrap_or_else(|| "–".to_owned())
}

/// A series counts as running from its submission on, but is shown as waiting for an approval.
pub fn shown_status(series: &Series) -> SeriesStatus {
    let mut status = series.status();
    if series
        .test_at(status.focus)
        .is_some_and(Test::awaits_approval)
    {
        status.state = State::Pending;
    }
    status
}
