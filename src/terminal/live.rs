//! A running test's progress: one line that changes on a terminal, or a line now and then in a log.

use std::time::{Duration, Instant};

use elomill_server::{Figures, Severity, Test};
use elomill_stats::Sprt;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::{harmless, note};

const LOG_INTERVAL: Duration = Duration::from_secs(10);
/// A shorter wait, such as for the local worker to join, is not worth a line in a log.
const NOTABLE_WAIT: Duration = Duration::from_millis(500);
const GAUGE_CELLS: u8 = 15;

/// Says what is about to be played, and where to watch it.
pub fn announce(test: &Test, page: &str) {
    let origins = &test.spec.origins;
    note(format!("Test {}: {}", test.id, test.spec.name));
    note(format!(
        "  {} against {}, {}",
        origins.dev.label,
        origins.base.label,
        test.conditions()
    ));
    note(format!("  Dashboard: {page}"));
}

pub struct LiveStatus {
    line: ProgressBar,
    last_event: Option<u64>,
    wait: Option<Wait>,
    last_logged: Option<Instant>,
    has_warned_of_faults: bool,
}

/// Why no games are being played.
struct Wait {
    reason: String,
    since: Instant,
    is_logged: bool,
}

impl LiveStatus {
    /// Events that `test` already has are old news.
    pub fn new(test: &Test) -> Self {
        let style = ProgressStyle::with_template("{wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        Self {
            line: ProgressBar::new_spinner().with_style(style),
            last_event: test
                .details
                .iter()
                .flat_map(|details| &details.events)
                .map(|event| event.id)
                .max(),
            wait: None,
            last_logged: None,
            has_warned_of_faults: false,
        }
    }

    pub fn note(&self, text: impl AsRef<str>) {
        self.line.suspend(|| note(text));
    }

    pub fn show(&mut self, test: &Test) {
        self.show_news(test);
        match &test.activity.waiting {
            Some(reason) => self.wait_for(reason),
            None if test.progress.state.is_active() => self.show_games(test),
            None => {}
        }
    }

    /// Says why no games are being played.
    pub fn wait_for(&mut self, reason: &str) {
        if self.wait.as_ref().is_none_or(|wait| wait.reason != reason) {
            self.line.set_message(format!("  {}", harmless(reason)));
            self.wait = Some(Wait {
                reason: reason.to_owned(),
                since: Instant::now(),
                is_logged: false,
            });
        }
        self.log_long_wait();
    }

    /// To be called now and then, since a wait grows long while nothing changes.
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

    fn show_news(&mut self, test: &Test) {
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

    fn show_games(&mut self, test: &Test) {
        self.wait = None;
        let text = progress_line(test);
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

fn progress_line(test: &Test) -> String {
    let (figures, games) = (test.figures(), test.progress.tally.games());
    let mut parts = match (test.spec.goal.sprt(), test.spec.goal.max_pairs()) {
        (Some(sprt), _) => vec![format!("{games} games"), gauge(sprt, figures.llr)],
        (None, pairs) => vec![format!(
            "{games} of {} games",
            pairs.map_or(0, |pairs| 2 * pairs.get())
        )],
    };
    parts.push(format!("Elo {}", figures.elo_text()));
    parts.push(format!(
        "{:.0} games/min",
        60.0 * test.activity.games_per_second
    ));
    let left = test
        .seconds_left()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    parts.extend(left.map(|time| format!("~{:#} left", HumanDuration(time))));
    format!("  {}", parts.join("  "))
}

/// The LLR between its bounds, as in `LLR 1.20 (-2.94 ----------#---- 2.94)`.
fn gauge(sprt: Sprt, llr: Option<f64>) -> String {
    let share =
        ((llr.unwrap_or(0.0) - sprt.lower()) / (sprt.upper() - sprt.lower())).clamp(0.0, 1.0);
    let place = (share * f64::from(GAUGE_CELLS - 1)).round();
    let cell = |cell: u8| {
        if (f64::from(cell) - place).abs() < 0.5 {
            '#'
        } else {
            '-'
        }
    };
    let cells: String = (0..GAUGE_CELLS).map(cell).collect();
    format!(
        "LLR {} ({:.2} {cells} {:.2})",
        Figures::format(llr),
        sprt.lower(),
        sprt.upper()
    )
}
