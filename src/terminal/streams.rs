//! Writing to stdout and stderr.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};

use elomill_proto::Invalid;
use serde::Serialize;

use super::table;

/// Prints a line of the result. A closed pipe, as after `head`, is no error.
pub fn print(text: impl AsRef<str>) -> io::Result<()> {
    match writeln!(io::stdout(), "{}", without_controls(text.as_ref())) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    print(serde_json::to_string_pretty(value)?)
}

/// Prints a JSON array, or a table with a row for each item.
pub fn print_list<T: Serialize, const N: usize>(
    items: &[T],
    json: bool,
    headings: [&str; N],
    row: impl Fn(&T) -> [String; N],
) -> anyhow::Result<()> {
    if json {
        print_json(&items)?;
    } else {
        print(table(headings, items.iter().map(row)))?;
    }
    Ok(())
}

/// The items of a list that this release understands. Each of the others, as of a kind or role that
/// a later release has added, is named in a note.
pub fn known<M, T: TryFrom<M, Error = Invalid>>(
    messages: Vec<M>,
    name: impl Fn(&M) -> String,
) -> Vec<T> {
    let understand = |message| {
        let name = name(&message);
        let unknown = |why: &Invalid| {
            note(format!(
                "{name} is unknown to this release of elomill ({why}); a newer one shows it."
            ));
        };
        T::try_from(message).inspect_err(unknown).ok()
    };
    messages.into_iter().filter_map(understand).collect()
}

/// Tells the user something that is not the result.
pub fn note(text: impl AsRef<str>) {
    // A failure to write to stderr cannot be reported anywhere.
    _ = writeln!(io::stderr(), "{}", without_controls(text.as_ref()));
}

pub fn warn(text: impl AsRef<str>) {
    note(format!("warning: {}", text.as_ref()));
}

/// Replaces control characters, so that text from engines or other users cannot send escape codes.
pub(super) fn without_controls(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if text.contains(is_control) {
        text.replace('\r', "")
            .replace(is_control, "\u{fffd}")
            .into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use elomill_proto::v1;
    use elomill_server::Token;

    #[test]
    fn a_role_of_a_later_release_costs_a_list_only_its_own_item() {
        let token = |(id, role)| v1::Token {
            id,
            role,
            ..v1::Token::default()
        };
        let sent = [(1, 1), (2, 99), (3, 1)].map(token).into();
        let known: Vec<Token> = super::known(sent, |it: &v1::Token| format!("Token {}", it.id));
        assert_eq!(known.iter().map(|it| it.id.0).collect::<Vec<_>>(), [1, 3]);
    }
}
