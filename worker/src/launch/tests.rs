use std::io::Read;

use super::output::MAX_LINE_BYTES;
use super::*;

const AMPLE: Duration = Duration::from_mins(5);

fn shell(script: &str, time_limit: Duration) -> Job {
    let mut job = Job::new("sh", Path::new("/"), time_limit);
    job.command.args(["-c", script]);
    job
}

fn collect(job: Job) -> (Exit, Vec<(Stream, String)>) {
    let mut lines = Vec::new();
    let exit = job.run(&CancellationToken::new(), |stream, line| {
        lines.push((stream, line.to_owned()));
        ControlFlow::Continue(())
    });
    (exit.unwrap(), lines)
}

#[test]
fn one_stream_does_not_split_a_line_of_the_other() {
    let (exit, lines) = collect(shell(
        "printf ab; echo err >&2; printf 'cd\\r\\nend'",
        AMPLE,
    ));
    assert!(exit.is_success());
    let of = |wanted| {
        let lines = lines.iter().filter(|(stream, _)| *stream == wanted);
        lines.map(|(_, line)| line.as_str()).collect::<Vec<_>>()
    };
    assert_eq!(of(Stream::Stdout), ["abcd", "end"]);
    assert_eq!(of(Stream::Stderr), ["err"]);
}

#[test]
fn a_child_that_keeps_the_pipes_does_not_hold_up_the_job() {
    let (exit, lines) = collect(shell("sleep 600 & printf done; exit 3", AMPLE));
    assert_eq!(exit.to_string(), "ended with exit status: 3");
    assert_eq!(lines, [(Stream::Stdout, "done".to_owned())]);
}

#[test]
fn an_endless_line_is_cut_and_meets_the_time_limit() {
    let limit = Duration::from_millis(300);
    let (exit, lines) = collect(shell("cat /dev/zero", limit));
    assert_eq!(exit, Exit::TimedOut(limit));
    assert!(lines.iter().all(|(_, line)| line.len() <= MAX_LINE_BYTES));
}

#[test]
fn a_line_as_long_as_a_large_workspaces_metadata_is_whole() {
    let (_, lines) = collect(shell("head -c 300000 /dev/zero", AMPLE));
    assert_eq!(lines[0].1.len(), 300_000);
}

#[test]
fn silent_work_is_not_taken_for_sleep() {
    let limit = Duration::from_millis(600);
    let job = shell("(while :; do :; done); :", limit).with_sleep_limit(limit / 6);
    assert_eq!(collect(job).0, Exit::TimedOut(limit));
}

#[test]
fn cancelling_kills_the_children_too() {
    let (mut reader, writer) = io::pipe().unwrap();
    let mut job = shell("exec 3<&0; sleep 600 & echo started; wait", AMPLE);
    job.command.stdin(writer);
    let cancel = CancellationToken::new();
    let outcome = job.run(&cancel, |_, _| {
        cancel.cancel();
        ControlFlow::Continue(())
    });
    assert!(outcome.is_err());
    // The pipe ends only once the shell and its child, which both hold it, are gone.
    assert_eq!(reader.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_tail_is_short_and_has_no_terminal_codes() {
    let mut tail = LogTail::default();
    (0..1000).for_each(|number| tail.push(&format!("{number}\x1b{}", "é".repeat(1000))));
    let text = tail.to_string();
    assert!(text.len() < 16 * 1024 && !text.contains('\x1b'));
    assert!(tail.mentions("999 é") && !tail.mentions("900 é"));
}
