//! What a comment or a label asks for.

use elomill_submit::read_chain;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::api::is_commit;

pub(super) const COMMAND: &str = "/elomill";
/// The start of Elomill's own comment, which forges do not show.
pub(super) const MARK: &str = "<!-- elomill -->";

/// A command or a label from someone who may write to the repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Order {
    /// That of its event.
    pub id: u64,
    pub at: Timestamp,
    pub by: String,
    /// The head when it was read; empty once a later push is known.
    pub head: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    Start {
        /// None for the usual chain.
        chain: Option<Vec<String>>,
        /// The one commit that it approves.
        commit: Option<String>,
    },
    Label(String),
    Stop,
}

/// The command on a line of its own in `comment`, outside quotes and code, or what is wrong with it.
pub(super) fn command_in(comment: &str) -> Option<Result<Action, String>> {
    if comment.starts_with(MARK) {
        return None;
    }
    let mut is_code = false;
    let arguments = comment.lines().find_map(|line| {
        is_code ^= ["```", "~~~"]
            .iter()
            .any(|fence| line.trim_start().starts_with(fence));
        // Four spaces or a tab make it code.
        let is_code = is_code || line.starts_with("    ") || line.starts_with('\t');
        let line = line.trim().trim_end_matches(['.', '!']).to_lowercase();
        let rest = line.strip_prefix(COMMAND).filter(|_| !is_code)?;
        (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| rest.to_owned())
    })?;
    let mut words: Vec<_> = arguments.split_whitespace().collect();
    if words
        .first()
        .is_some_and(|word| matches!(word.trim_end_matches(['.', ',', '!']), "stop" | "cancel"))
    {
        return Some(Ok(Action::Stop));
    }
    // A short hash is no approval, as two commits can be made to share one.
    let is_hash =
        |word: &mut &str| word.len() >= 7 && word.bytes().all(|it| it.is_ascii_hexdigit());
    let commit = words.pop_if(is_hash).map(str::to_owned);
    if commit.as_ref().is_some_and(|it| !is_commit(it)) {
        return Some(Err("a commit is named by its full hash".to_owned()));
    }
    let chain = (!words.is_empty()).then(|| read_chain(&words.join(",")));
    Some(
        chain
            .transpose()
            .map(|chain| Action::Start { chain, commit }),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_a_line_of_its_own() {
        let hash = "a".repeat(40);
        let start = |chain: &str, commit: Option<&String>| Action::Start {
            chain: read_chain(chain).ok(),
            commit: commit.cloned(),
        };
        for (comment, action) in [
            ("/elomill", start("", None)),
            (
                "Looks good.\r\n/Elomill STC, ltc \r\nThanks",
                start("stc,ltc", None),
            ),
            ("/elomill\u{A0}stc", start("stc", None)),
            (&format!("/elomill {hash}"), start("", Some(&hash))),
            (
                &format!("```\n/elomill stop\n```\n/elomill stc {hash}"),
                start("stc", Some(&hash)),
            ),
            ("/elomill stop, please", Action::Stop),
            ("  /elomill stc.", start("stc", None)),
            ("/elomill cancel", Action::Stop),
        ] {
            assert_eq!(command_in(comment), Some(Ok(action)), "{comment}");
        }
        for comment in [
            "Try /elomill",
            "> /elomill",
            "    /elomill",
            "`/elomill`",
            "~~~\n/elomill",
            "/elomills",
            &format!("{MARK}\n/elomill"),
        ] {
            assert_eq!(command_in(comment), None, "{comment}");
        }
        for comment in [
            "/elomill stc sprt=-50,0",
            "/elomill stc aaaaaaa",
            "/elomill a,b,c,d,e,f,g",
        ] {
            assert!(command_in(comment).unwrap().is_err(), "{comment}");
        }
    }
}
