//! What the command prints: results on stdout, progress and warnings on stderr.

mod live;
mod logs;
mod report;
mod series;
mod table;

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};

use elomill_proto::Invalid;
use serde::Serialize;

use crate::job::Job;

pub use self::live::{LiveStatus, announce};
pub use self::logs::{LogArgs, log_warnings};
pub use self::report::{remarks_on_elo, title};
use self::table::table;

/// Prints the verdict and the result. Whatever went wrong goes to stderr.
pub fn print_result(job: &Job, json: bool) -> io::Result<()> {
    job.focus().into_iter().for_each(report::note_error);
    job.warnings().iter().for_each(warn);
    match job {
        _ if json => print_json(job),
        Job::Test(test) => print(report::result(test)),
        Job::Series(series) => print(series::result(series)),
    }
}

/// Prints all that is known of a job, ending in its result.
pub fn print_details(job: &Job, page: Option<&str>) -> io::Result<()> {
    let (name, author, created_at) = match job {
        Job::Test(test) => (&test.spec.name, &test.author, test.created_at),
        Job::Series(series) => (&series.name, &series.author, series.created_at),
    };
    let mut lines = vec![
        format!("{}: {name}", job.title()),
        format!("  by {author} at {created_at}"),
    ];
    lines.extend(page.map(|page| format!("  dashboard: {page}")));
    lines.push(match job {
        Job::Test(test) => report::details(test),
        Job::Series(series) => format!("\n{}", series::result(series)),
    });
    let warnings = job.warnings().into_iter();
    lines.extend(warnings.map(|text| format!("\nwarning: {text}")));
    print(lines.join("\n"))
}

/// Prints a line of the result. A reader that has had enough, such as `head`, is no error.
pub fn print(text: impl AsRef<str>) -> io::Result<()> {
    match writeln!(io::stdout(), "{}", harmless(text.as_ref())) {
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
    // With stderr gone there is nobody to tell.
    _ = writeln!(io::stderr(), "{}", harmless(text.as_ref()));
}

pub fn warn(text: impl AsRef<str>) {
    note(format!("warning: {}", text.as_ref()));
}

/// Keeps text from engines and other people from steering the terminal.
fn harmless(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if text.contains(steers) {
        text.replace('\r', "").replace(steers, "\u{fffd}").into()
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
