//! A running test's progress: one line that changes on a terminal, or a line now and then in a log.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use console::Term;
use elomill_arena::Sides;
use elomill_model::{Figures, Series, Severity, Test};
use elomill_proto::TestId;
use elomill_stats::Sprt;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::streams::{note, without_controls};
use crate::job::Job;

const LOG_INTERVAL: Duration = Duration::from_secs(10);
/// A shorter wait, such as for the local worker to join, is not worth a line in a log.
const NOTABLE_WAIT: Duration = Duration::from_millis(500);
const GAUGE_CELLS: u8 = 9;

/// Says what is about to be played, and where to watch it.
pub fn announce(job: &Job, page: &str) {
    match job {
        Job::Series(series) => note(format!("{}: {}", job.title(), series.name)),
        Job::Test(test) => {
            let Sides { dev, base } = &test.spec.origins;
            let goal = &test.spec.goal;
            let base = if goal.compares() || goal.speed_seconds().is_some() {
                &base.label
            } else {
                "itself"
            };
            note(format!("{}: {}", job.title(), test.spec.name));
            note(format!(
                "  {} against {base}, {}",
                dev.label,
                test.conditions()
            ));
        }
    }
    note(format!("  Dashboard: {page}"));
}

pub struct LiveStatus {
    line: ProgressBar,
    last_event: Option<u64>,
    /// The tests of a series whose ends have been told.
    reported: HashSet<TestId>,
    wait: Option<Wait>,
    last_logged: Option<Instant>,
    has_warned_of_faults: bool,
    /// When a series was first seen playing, and the games that it had then.
    first_seen: Option<(Instant, u64)>,
}

/// How fast games are played, and how long the rest will take.
struct Pace {
    games_per_second: f64,
    seconds_left: Option<f64>,
}

/// Why no games are being played.
struct Wait {
    reason: String,
    since: Instant,
    is_logged: bool,
}

impl LiveStatus {
    /// Events that `job` already has are not shown again.
    pub fn new(job: &Job) -> Self {
        let style = ProgressStyle::with_template("{wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        Self {
            line: ProgressBar::new_spinner().with_style(style),
            reported: HashSet::new(),
            last_event: (job.tests().into_iter().flat_map(|test| &test.details))
                .flat_map(|details| &details.events)
                .map(|event| event.id)
                .max(),
            wait: None,
            last_logged: None,
            has_warned_of_faults: false,
            first_seen: None,
        }
    }

    pub fn note(&self, text: impl AsRef<str>) {
        self.line.suspend(|| note(text));
    }

    pub fn show(&mut self, job: &Job) {
        let mut lead = String::new();
        if let Job::Series(series) = job {
            self.show_endings(series);
            let member = series
                .status()
                .focus
                .map(|position| &series.members[position]);
            lead = member
                .map(|it| format!("{:.24}: ", it.info.origin.label))
                .unwrap_or_default();
        }
        let Some(test) = job.focus() else { return };
        self.show_events(test);
        match &test.activity.waiting {
            Some(reason) => self.wait_for(&format!("{lead}{reason}")),
            None if test.progress.state.is_active() => {
                let pace = self.pace_of_series(job).unwrap_or_else(|| Pace {
                    games_per_second: test.activity.games_per_second,
                    seconds_left: test.seconds_left(),
                });
                self.show_games(&lead, test, &pace);
            }
            None => {}
        }
    }

    /// The mean pace of all tests of a series, since they may take turns on the workers. The pace
    /// of one then says little about the end of all.
    fn pace_of_series(&mut self, job: &Job) -> Option<Pace> {
        let Job::Series(series) = job else {
            return None;
        };
        let (games, left) = (series.games(), series.games_left()?);
        let (since, before) = *self.first_seen.get_or_insert((Instant::now(), games));
        let games_per_second = games.saturating_sub(before) as f64 / since.elapsed().as_secs_f64();
        (games > before).then(|| Pace {
            games_per_second,
            seconds_left: Some(left / games_per_second),
        })
    }

    /// Says why no games are being played.
    pub fn wait_for(&mut self, reason: &str) {
        if self.wait.as_ref().is_none_or(|wait| wait.reason != reason) {
            self.line
                .set_message(format!("  {}", without_controls(reason)));
            self.wait = Some(Wait {
                reason: reason.to_owned(),
                since: Instant::now(),
                is_logged: false,
            });
        }
        self.log_long_wait();
    }

    /// Call this regularly, because no update arrives while a test waits.
    pub fn log_long_wait(&mut self) {
        if let Some(wait) = &mut self.wait
            && self.line.is_hidden()
            && !wait.is_logged
            && wait.since.elapsed() >= NOTABLE_WAIT
        {
            note(format!("  {}", wait.reason));
            wait.is_logged = true;
        }
    }

    fn show_endings(&mut self, series: &Series) {
        for member in &series.members {
            if let Some(test) = member
                .test
                .as_ref()
                .filter(|test| !test.progress.state.is_active())
                && self.reported.insert(test.id)
            {
                self.note(super::series::member_update(series, member, test));
            }
        }
    }

    fn show_events(&mut self, test: &Test) {
        let Some(details) = &test.details else { return };
        for event in &details.events {
            if Some(event.id) > self.last_event {
                self.last_event = Some(event.id);
                let lead = if event.severity == Severity::Warning {
                    "warning: "
                } else {
                    "  "
                };
                self.note(format!("{lead}{}", event.text));
            }
        }
        if let (Some(fault), false) = (details.faults.last(), self.has_warned_of_faults) {
            self.has_warned_of_faults = true;
            self.note(format!("warning: {}", super::report::fault_headline(fault)));
        }
    }

    fn show_games(&mut self, lead: &str, test: &Test, pace: &Pace) {
        self.wait = None;
        let size = Term::stderr().size_checked();
        let columns = size.map_or(usize::MAX, |(_, columns)| columns.into());
        let text = ProgressLine::of(&without_controls(lead), test, pace).within(columns);
        let is_due = self
            .last_logged
            .is_none_or(|at| at.elapsed() >= LOG_INTERVAL);
        if self.line.is_hidden() && is_due && test.progress.tally.pairs() > 0 {
            note(&text);
            self.last_logged = Some(Instant::now());
        }
        self.line.set_message(text);
    }
}

impl Drop for LiveStatus {
    fn drop(&mut self) {
        self.line.finish_and_clear();
    }
}

/// The parts of the progress line. Each is empty, or has the spaces that lead it.
struct ProgressLine {
    games: String,
    waiting: String,
    llr: String,
    gauge: String,
    elo: String,
    speed: String,
    left: String,
}

impl ProgressLine {
    fn of(lead: &str, test: &Test, pace: &Pace) -> Self {
        let (figures, games) = (test.figures(), test.progress.tally.games());
        let (goal, sprt) = (&test.spec.goal, test.spec.goal.sprt());
        let llr = sprt.map(|_| format!("  LLR {}", Figures::format(figures.llr)));
        let elo = goal
            .compares()
            .then(|| format!("  Elo {}", figures.elo_text()));
        let left = (pace.seconds_left)
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
            .map(|time| format!("  ~{:#} left", HumanDuration(time)));
        Self {
            games: match goal.fixed_pairs() {
                Some(pairs) => format!("  {lead}{games} of {} games", 2 * pairs.get()),
                None => format!("  {lead}{games} games"),
            },
            waiting: match test.activity.waiting_pairs {
                // With several cores even a zero is shown, or the line would keep changing its shape.
                0 if test.activity.cores <= 1 || !goal.compares() => String::new(),
                pairs => format!(" (+{} waiting)", 2 * pairs),
            },
            llr: llr.unwrap_or_default(),
            gauge: sprt
                .map(|sprt| gauge(sprt, figures.llr))
                .unwrap_or_default(),
            elo: elo.unwrap_or_default(),
            speed: format!("  {:.0} games/min", 60.0 * pace.games_per_second),
            left: left.unwrap_or_default(),
        }
    }

    /// Leaves out whole parts, the least useful first, until the rest fits.
    fn within(&self, columns: usize) -> String {
        let Self {
            games,
            waiting,
            llr,
            gauge,
            elo,
            speed,
            left,
        } = self;
        let longer = [
            format!("{games}{waiting}{llr}{gauge}{elo}{speed}{left}"),
            format!("{games}{waiting}{llr}{gauge}{elo}{left}"),
            format!("{games}{waiting}{llr}{elo}{left}"),
        ];
        let fitting = longer
            .into_iter()
            .find(|line| line.chars().count() <= columns);
        fitting.unwrap_or_else(|| format!("{games}{llr}{left}"))
    }
}

/// The LLR between its bounds, as in ` (-2.94 ------#-- 2.94)`.
fn gauge(sprt: Sprt, llr: Option<f64>) -> String {
    let share =
        ((llr.unwrap_or(0.0) - sprt.lower()) / (sprt.upper() - sprt.lower())).clamp(0.0, 1.0);
    let position = (share * f64::from(GAUGE_CELLS - 1)).round();
    let cell = |cell: u8| {
        if (f64::from(cell) - position).abs() < 0.5 {
            '#'
        } else {
            '-'
        }
    };
    let cells: String = (0..GAUGE_CELLS).map(cell).collect();
    format!(" ({:.2} {cells} {:.2})", sprt.lower(), sprt.upper())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_terminal_gets_whole_parts_and_the_time_left() {
        let line = ProgressLine {
            games: "  12000 games".to_owned(),
            waiting: " (+8 waiting)".to_owned(),
            llr: "  LLR -1.20".to_owned(),
            gauge: format!(" (-2.94 {} 2.94)", "-".repeat(GAUGE_CELLS.into())),
            elo: "  Elo -12.34 +- 12.34".to_owned(),
            speed: "  1200 games/min".to_owned(),
            left: "  ~12m left".to_owned(),
        };
        assert!(line.within(120).ends_with("games/min  ~12m left"));
        assert!(
            line.within(95)
                .ends_with("2.94)  Elo -12.34 +- 12.34  ~12m left")
        );
        assert!(
            line.within(80)
                .starts_with("  12000 games (+8 waiting)  LLR")
        );
        assert_eq!(line.within(40), "  12000 games  LLR -1.20  ~12m left");
    }
}
