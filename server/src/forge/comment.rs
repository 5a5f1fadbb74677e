//! The text of Elomill's comment. All that users wrote goes into code, where a forge reads no
//! markup, mention or reference.

use elomill_model::{Job, State, Test};

use super::order::{COMMAND, MARK};
use super::record::{Hold, Record};
use super::status::{Played, has_failed_before};

/// With the limits on runs and stages, these keep a comment below GitHub's 65,536 characters.
const MAX_LINE_CHARS: usize = 500;
const MAX_BLOCK_CHARS: usize = 2000;
const MAX_WARNINGS: usize = 20;

/// What a comment is about.
pub(super) struct Comment<'a> {
    pub record: &'a Record,
    pub headline: &'a str,
    /// The runs of the present revision.
    pub played: &'a [Played],
    /// The coordinator's address.
    pub site: &'a str,
}

impl Comment<'_> {
    /// Without `progress`, it changes only when something has begun or ended.
    pub fn text(&self, progress: bool) -> String {
        let Self { record, played, .. } = self;
        let revision = &record.pull.revision;
        let mut parts = vec![format!("{MARK}\n### Elomill: {}", self.headline)];
        parts.extend(
            record
                .mistake
                .iter()
                .map(|it| format!("The last command was not understood: {}", code(it))),
        );
        parts.extend(record.hold.as_ref().map(hold));
        parts.extend(self.advice());
        for (place, one) in played.iter().enumerate().rev() {
            parts.extend(self.run(one, place + 1 == played.len(), progress));
        }
        if let Some(last) = played.last() {
            parts.extend(last.same_bench().map(|nodes| {
                let effect = if last.is_skipped() {
                    format!(
                        " By `elomill.toml` that needs no test; `{COMMAND}` plays \
                         the gate anyway, which an equal engine passes only with a simplification's bounds."
                    )
                } else {
                    String::new()
                };
                format!("The search is unchanged: both benches are {nodes} nodes.{effect}")
            }));
            parts.extend((last.run.target_commit != record.target_commit).then(|| {
                format!(
                    "{} has moved since the test began, and its new commits were on neither side.",
                    code(&revision.target)
                )
            }));
        }
        parts.extend(self.warnings(progress));
        let earlier = record.runs.iter().rev().filter(|run| !record.counts(run));
        if earlier.clone().any(|run| run.revision == *revision) {
            parts.push(
                "The merge base has changed, and results against the earlier one no longer count."
                    .to_owned(),
            );
        }
        let links = earlier.filter_map(|run| {
            let pages = if run.chain.len() > 1 {
                "series"
            } else {
                "tests"
            };
            Some(format!(
                "[{:.7}]({}/{pages}/{})",
                run.revision.head, self.site, run.job?
            ))
        });
        let links: Vec<_> = links.collect();
        parts.extend((!links.is_empty()).then(|| format!("Earlier tests: {}", links.join(", "))));
        parts.join("\n\n")
    }

    /// What helps someone whose command has had no effect, or who has yet to give one.
    fn advice(&self) -> Option<String> {
        let record = self.record;
        let needs_commands = match record.hold {
            Some(Hold::Approval(_)) if record.order.is_some() => {
                return Some(
                    "The last command or label does not approve it: that was for another commit \
                     or chain, or came before this commit had been seen."
                        .to_owned(),
                );
            }
            Some(Hold::Approval(_) | Hold::Delay) => false,
            Some(Hold::Refusal { .. }) => true,
            None => self.played.is_empty(),
        };
        (needs_commands || record.mistake.is_some()).then(|| {
            format!(
                "The commands are `{COMMAND}`, `{COMMAND} PRESET,PRESET` and `{COMMAND} stop`, \
                 each in a new comment."
            )
        })
    }

    fn run(&self, played: &Played, is_last: bool, progress: bool) -> Vec<String> {
        let Some(job) = &played.job else {
            return Vec::new();
        };
        let revision = &played.run.revision;
        let mut parts = vec![format!(
            "{}[{}]({}{}) of {} against {}, its merge base with {}.",
            if is_last { "" } else { "Before that: " },
            job.title(),
            self.site,
            job.path(),
            revision.head,
            played.run.base,
            code(&revision.target),
        )];
        for (preset, test) in played.stages() {
            let link = format!("**[{}]({}/tests/{})**", code(preset), self.site, test.id);
            parts.push(link + &stage(test, is_last, progress));
        }
        let later = played.run.chain.iter().skip(played.stages().count());
        parts.extend(later.map(|preset| format!("**{}** not started", code(preset))));
        parts
    }

    fn warnings(&self, progress: bool) -> Option<String> {
        let shown = |played: &&Played| progress || !played.is_active();
        let mut all = Vec::new();
        all.extend(has_failed_before(self.played).then(|| {
            "This commit has failed before. Each further try adds to its chance of a false pass.".to_owned()
        }));
        for played in self.played.iter().rev().filter(shown) {
            elomill_model::add_new(&mut all, played.run.warnings.clone());
            elomill_model::add_new(&mut all, played.job.iter().flat_map(Job::warnings));
        }
        let mut lines: Vec<_> = all
            .iter()
            .take(MAX_WARNINGS)
            .map(|it| format!("- {}", code(it)))
            .collect();
        lines
            .extend((all.len() > MAX_WARNINGS).then(|| "- The tests' pages have more.".to_owned()));
        (!lines.is_empty()).then(|| format!("**Warnings**\n\n{}", lines.join("\n")))
    }
}

fn hold(hold: &Hold) -> String {
    match hold {
        Hold::Approval(command) => format!(
            "This commit is not yet approved. Someone who may write to the repository can read it, \
             and then comment:\n{}",
            block(command)
        ),
        Hold::Refusal { reason, .. } => format!("The chain cannot be started:\n{}", block(reason)),
        Hold::Delay => "The chain could not be started yet, and will be tried again. The \
                        coordinator's admins can see why."
            .to_owned(),
    }
}

/// What follows a stage's name.
fn stage(test: &Test, is_of_last_run: bool, progress: bool) -> String {
    let state = test.progress.state;
    let result = match test.progress.tally.pairs() {
        0 => String::new(),
        _ => format!("\n{}", block(&test.result_block())),
    };
    match state {
        _ if test.awaits_approval() => " waits for approval on the coordinator".to_owned(),
        State::Pending | State::Running if !progress => String::new(),
        State::Pending | State::Running => match (&test.activity.waiting, test.seconds_left()) {
            (Some(why), _) => format!(" waits: {}{result}", code(why)),
            (None, Some(seconds)) => format!(
                " running, about {:.0} min left{result}",
                (seconds / 60.0).ceil()
            ),
            (None, None) => format!(" running{result}"),
        },
        State::Error if is_of_last_run => format!(
            " ended in an error\n{}",
            block(test.progress.reason.as_deref().unwrap_or_default())
        ),
        State::Error => " ended in an error".to_owned(),
        _ => format!(" {state}{result}"),
    }
}

fn code(text: &str) -> String {
    format!(
        "`{:.MAX_LINE_CHARS$}`",
        text.replace('`', "'").replace(char::is_control, " ")
    )
}

fn block(text: &str) -> String {
    format!("```\n{:.MAX_BLOCK_CHARS$}\n```", text.replace('`', "'"))
}
