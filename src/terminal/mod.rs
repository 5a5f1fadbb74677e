//! What the command prints: results on stdout, progress and warnings on stderr.

mod live;
mod logs;
mod ratings;
mod report;
mod series;
mod streams;
mod table;

use std::io;

pub use self::live::{LiveStatus, announce};
pub use self::logs::{LogArgs, log_warnings};
pub use self::ratings::cross_table;
pub use self::report::remarks_on_elo;
pub use self::streams::{known, note, print, print_json, print_list, warn};
use self::table::table;
use crate::job::Job;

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
    lines.extend(
        job.is_deleted()
            .then(|| format!("  deleted; `elomill undelete {}` undoes that", job.id())),
    );
    lines.extend(
        job.name_and_notes()
            .1
            .lines()
            .map(|line| format!("  notes: {line}")),
    );
    lines.extend(page.map(|page| format!("  dashboard: {page}")));
    lines.push(match job {
        Job::Test(test) => report::details(test),
        Job::Series(series) => format!("\n{}", series::result(series)),
    });
    let warnings = job.warnings().into_iter();
    lines.extend(warnings.map(|text| format!("\nwarning: {text}")));
    print(lines.join("\n"))
}
