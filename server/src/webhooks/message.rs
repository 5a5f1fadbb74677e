//! What each kind of webhook is sent.

use elomill_model::{State, Test};
use serde_json::{Value, json};

use crate::WebhookFormat;

/// Discord refuses messages of over 2,000 characters.
const MAX_NAME_CHARS: usize = 200;
const MAX_BODY_CHARS: usize = 1500;
const MAX_WARNING_CHARS: usize = 1100;

impl WebhookFormat {
    /// The body that tells of the end of `test`, whose page is at `link`.
    pub(crate) fn message(self, test: &Test, link: &str) -> Value {
        match self {
            Self::Json => json!({ "url": link, "test": test }),
            Self::Discord => json!({
                "content": format!("{}\n<{link}>", chat_text(test)),
                "allowed_mentions": { "parse": [] },
            }),
            Self::Slack => {
                let text = chat_text(test)
                    .replace('&', "&amp;")
                    .replace('<', "&lt;")
                    .replace('>', "&gt;");
                json!({ "text": format!("{text}\n<{link}>") })
            }
        }
    }
}

/// All that users wrote goes in a code block, where neither chat reads it as markup.
fn chat_text(test: &Test) -> String {
    let (id, state) = (test.id, test.progress.state);
    let (verb, body) = match (state, &test.progress.reason) {
        (State::Error, Some(reason)) => ("ended in an ", reason.clone()),
        (State::Inconclusive, _) => ("is ", test.result_block()),
        _ => ("", test.result_block()),
    };
    let warnings = test
        .warnings
        .iter()
        .map(|text| ["\nWarning: ", text].concat());
    let mut warnings: String = warnings.collect();
    if warnings.chars().count() > MAX_WARNING_CHARS {
        warnings = format!("{warnings:.MAX_WARNING_CHARS$}... The page has all warnings.");
    }
    let room = MAX_BODY_CHARS - warnings.chars().count();
    let body = format!("{body:.room$}{warnings}");
    let quoted = format!(
        "{:.MAX_NAME_CHARS$}, by {}\n{body}",
        test.spec.name, test.author
    );
    format!(
        "Test {id} {verb}{state}\n```\n{}\n```",
        quoted.replace('`', "'")
    )
}
