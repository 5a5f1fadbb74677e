//! What each kind of webhook is sent.

use elomill_model::{Job, State};
use serde_json::{Value, json};

use crate::WebhookFormat;

/// Discord refuses messages of over 2,000 characters.
const MAX_NAME_CHARS: usize = 200;
const MAX_BODY_CHARS: usize = 1500;
const MAX_WARNING_CHARS: usize = 1100;

impl WebhookFormat {
    /// The body that tells of the end of `job`, whose page is at `link`.
    pub(crate) fn message(self, job: &Job, link: &str) -> Value {
        match self {
            Self::Json => json!({ "url": link, "test": job }),
            Self::Discord => json!({
                "content": format!("{}\n<{link}>", chat_text(job)),
                "allowed_mentions": { "parse": [] },
            }),
            Self::Slack => {
                let text = chat_text(job)
                    .replace('&', "&amp;")
                    .replace('<', "&lt;")
                    .replace('>', "&gt;");
                json!({ "text": format!("{text}\n<{link}>") })
            }
        }
    }
}

/// All that users wrote goes in a code block, where neither chat reads it as markup.
fn chat_text(job: &Job) -> String {
    let state = job.state();
    let verb = match state {
        State::Error => "ended in an ",
        State::Inconclusive => "is ",
        _ => "",
    };
    let (title, body) = match job {
        Job::Test(test) => {
            let error = test
                .progress
                .reason
                .clone()
                .filter(|_| state == State::Error);
            (
                format!("Test {}", test.id),
                error.unwrap_or_else(|| test.result_block()),
            )
        }
        Job::Series(series) => {
            let parts = [Some(series.status().summary), series.result_blocks()]
                .into_iter()
                .flatten();
            (job.title(), parts.collect::<Vec<_>>().join("\n"))
        }
    };
    let warnings = job
        .warnings()
        .into_iter()
        .map(|text| ["\nWarning: ", &text].concat());
    let mut warnings: String = warnings.collect();
    if warnings.chars().count() > MAX_WARNING_CHARS {
        warnings = format!("{warnings:.MAX_WARNING_CHARS$}... The page has all warnings.");
    }
    let room = MAX_BODY_CHARS - warnings.chars().count();
    let body = format!("{body:.room$}{warnings}");
    let quoted = format!(
        "{:.MAX_NAME_CHARS$}, by {}\n{body}",
        job.name_and_notes().0,
        job.author()
    );
    format!(
        "{title} {verb}{state}\n```\n{}\n```",
        quoted.replace('`', "'")
    )
}
