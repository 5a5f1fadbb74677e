//! Lines in which an engine says that something has gone wrong. UCI has no message for that, so
//! they are known by their wording.

use super::tail::printable;
use crate::{EngineOption, OptionOrigin};

const PHRASES: [&str; 13] = [
    "can not",
    "can't",
    "cannot",
    "could not",
    "couldn't",
    "does not exist",
    "failed",
    "found 0",
    "invalid",
    "no such",
    "not found",
    "unable to",
    "unknown option",
];
const MAX_BYTES: usize = 500;

/// A line that starts with "error", or has one of the usual phrases.
#[derive(Clone, Debug)]
pub(super) struct Complaint {
    /// The line, less any `info string`.
    pub text: String,
    /// Its words and file names, after any leading "error".
    subject: String,
    starts_with_error: bool,
    /// Whether that "error" reports one, and does not merely begin a name such as "Error margin".
    is_error: bool,
}

impl Complaint {
    pub fn parse(line: &[u8]) -> Option<Self> {
        let line = printable(line);
        let words: Vec<_> = line.split_whitespace().collect();
        let (words, is_info) = match &words[..] {
            ["info", "string", words @ ..] => (words, true),
            ["info" | "option" | "id", ..] => return None,
            words => (words, false),
        };
        let mut text = words.join(" ");
        // Words are split only at white space here, or a path such as `failed/a.nnue` would match a
        // phrase.
        let plain = (words.iter()).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let plain = format!(" {} ", plain.collect::<Vec<_>>().join(" ").to_lowercase());
        let has_phrase = PHRASES.iter().any(|it| plain.contains(&format!(" {it} ")));
        let all = spaced(&text);
        let after_error = all.strip_prefix(" error").filter(|it| it.starts_with(' '));
        let starts_with_error = after_error.is_some();
        let is_label = || !is_info || has_phrase || !words[0].eq_ignore_ascii_case("error");
        text.truncate(text.floor_char_boundary(MAX_BYTES));
        (starts_with_error || has_phrase).then(|| Self {
            text,
            subject: after_error.unwrap_or(&all).to_owned(),
            starts_with_error,
            is_error: starts_with_error && is_label(),
        })
    }

    /// The user's option whose file it quotes, or whose name it quotes after "error".
    pub fn blames<'a>(
        &self,
        options: impl IntoIterator<Item = &'a EngineOption>,
    ) -> Option<&'a EngineOption> {
        let mut options = options.into_iter().filter(|it| is_users(it));
        options.find(|option| {
            file_name(option).is_some_and(|file| self.quotes(file))
                || (self.starts_with_error && self.quotes(&option.name))
        })
    }

    /// Whether it might be about one of the user's options. The caller settles that by starting the
    /// engine again without them.
    pub fn may_blame(&self, options: &[EngineOption]) -> bool {
        // Engines report harmless failures about these two, such as not getting large pages.
        let is_resource = |name: &str| ["hash", "threads"].contains(&&*name.to_lowercase());
        let is_named = |name: &str| !is_resource(name) && self.quotes(name);
        let mut users = options.iter().filter(|it| is_users(it));
        users.any(|option| self.is_error || is_named(&option.name))
            || self.blames(options).is_some()
    }

    /// Whether the texts are equal apart from digits, since times and addresses differ between
    /// runs.
    pub fn is_like(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|it| it.text.chars().filter(|c| !c.is_ascii_digit()));
        a.eq(b)
    }

    fn quotes(&self, part: &str) -> bool {
        self.subject.contains(&spaced(part))
    }
}

fn is_users(option: &EngineOption) -> bool {
    option.origin == OptionOrigin::User
}

fn file_name(option: &EngineOption) -> Option<&str> {
    let value = option.value.as_deref();
    let path = value.filter(|it| it.contains(['.', '/']) && it.parse::<f64>().is_err())?;
    path.rsplit('/').find(|part| !part.is_empty())
}

/// The words and file names of `text` in lower case, with a space on either side of each.
fn spaced(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
    let words = words
        .map(|word| word.trim_matches('.'))
        .filter(|word| !word.is_empty());
    format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_weighed_by_its_wording_and_by_what_it_quotes() {
        let options = [
            ("EvalFile", "/failed/new.nnue"),
            ("Book", "0.5"),
            ("Contempt", "1"),
            ("Error Margin", "5"),
            ("Hash", "64"),
        ]
        .map(|(name, value)| EngineOption::named(name, value));
        for (line, weight) in [
            ("error Cannot open new.nnue", "refusal"),
            ("info string ERROR: cannot load new.nnue", "refusal"),
            ("info string Unable to read '/failed/new.nnue'.", "refusal"),
            ("info string error: bad contempt", "refusal"),
            ("error Weights are of an old version", "suspect"),
            ("info string [Error] bad magic number", "suspect"),
            ("No such option: Contempt", "suspect"),
            ("info string error 1: no book.bin in 0.5 s", "warning"),
            ("info string Error Margin set to 5", "warning"),
            ("info string Hash: failed to get large pages", "warning"),
            ("info string Found 0 tablebases", "warning"),
            ("info string loaded /failed/new.nnue, no error", "nothing"),
            ("info string errors: 0 in new.nnue", "nothing"),
            ("option name Invalid Moves type button", "nothing"),
            ("info string", "nothing"),
        ] {
            let found = match Complaint::parse(line.as_bytes()) {
                Some(it) if it.blames(&options).is_some() => "refusal",
                Some(it) if it.may_blame(&options) => "suspect",
                Some(_) => "warning",
                None => "nothing",
            };
            assert_eq!(found, weight, "{line}");
        }
    }
}
