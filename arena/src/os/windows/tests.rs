use std::io::{ErrorKind, Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, io, thread};

use super::{group::ProcessGroup, pipes::Pipes, processors};

const ROLE: &str = "ELOMILL_TEST_ROLE";
const GENEROUS: Duration = Duration::from_mins(1);

/// A command for this same executable, in which the test `name` plays `role`.
fn again(name: &str, role: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([name, "--nocapture"]).env(ROLE, role);
    command
}

fn start(name: &str, role: &str) -> (ProcessGroup, Pipes) {
    let mut command = again(name, role);
    command.stdin(Stdio::piped()).stdout(Stdio::null());
    let mut group = ProcessGroup::spawn(command.stderr(Stdio::piped())).unwrap();
    let pipes = Pipes::take_from(group.child_mut()).unwrap();
    (group, pipes)
}

/// Reads stderr until it has `count` bytes or has ended.
fn read(pipes: &mut Pipes, count: usize) -> Vec<u8> {
    let (mut all, mut buffer) = (Vec::new(), [0; 5000]);
    while all.len() < count {
        assert_eq!(pipes.poll(false, GENEROUS).unwrap(), [false, true]);
        match pipes.stderr.as_mut().unwrap().read(&mut buffer).unwrap() {
            0 => break,
            count => all.extend(&buffer[..count]),
        }
    }
    all
}

#[test]
fn more_than_the_pipes_hold_goes_both_ways_and_nothing_blocks() {
    if env::var_os(ROLE).is_some() {
        io::copy(&mut io::stdin(), &mut io::stderr()).unwrap();
        return;
    }
    let (_group, mut pipes) = start("more_than_the_pipes_hold", "echo");
    let nothing = pipes.stderr.as_mut().unwrap().read(&mut [0]);
    assert_eq!(nothing.unwrap_err().kind(), ErrorKind::WouldBlock);
    let sent: Vec<u8> = (0..=250).cycle().take(500_000).collect();
    pipes.stdin.take().unwrap().write_all(&sent).unwrap();
    assert!(read(&mut pipes, usize::MAX) == sent);
}

#[test]
fn dropping_a_group_kills_a_process_that_has_outlived_its_parent() {
    const NAME: &str = "dropping_a_group_kills";
    match env::var(ROLE).as_deref() {
        #[expect(clippy::zombie_processes, reason = "it is meant to be left behind")]
        Ok("parent") => _ = again(NAME, "orphan").spawn().unwrap(),
        Ok(_) => {
            eprint!("alive");
            thread::sleep(2 * GENEROUS);
        }
        Err(_) => {
            let (mut group, mut pipes) = start(NAME, "parent");
            assert_eq!(read(&mut pipes, 5), b"alive");
            assert!(group.child_mut().wait().unwrap().success());
            drop(group);
            assert_eq!(read(&mut pipes, 1), b"");
        }
    }
}

#[test]
fn a_group_gets_the_processors_of_the_thread_that_starts_it() {
    let threads = || {
        processors::cores()
            .into_iter()
            .flat_map(|core| core.threads)
    };
    if env::var_os(ROLE).is_some() {
        eprint!("{:?}", threads().collect::<Vec<_>>());
        return;
    }
    let last = threads().max().unwrap();
    processors::set_affinity(&[last]).unwrap();
    let (_group, mut pipes) = start("a_group_gets_the_processors", "list");
    assert_eq!(read(&mut pipes, usize::MAX), format!("[{last}]").as_bytes());
}
