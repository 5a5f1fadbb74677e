//! A child process whose output can be read while it runs.

use std::fs::{self, File};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use elomill_arena::signals::{Recipient, kill_child, send_signal};
use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

/// A wait that only a broken program exhausts, however busy the machine is.
const PATIENCE: Duration = Duration::from_mins(5);

/// A process that is killed when this is dropped.
pub struct Running {
    child: Child,
    output: TempDir,
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        let output = TempDir::new().unwrap();
        command.stdin(Stdio::null());
        command.stdout(File::create(output.path().join("stdout")).unwrap());
        command.stderr(File::create(output.path().join("stderr")).unwrap());
        let child = command.spawn().unwrap();
        Self { child, output }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        self.read("stdout")
    }

    pub fn stderr(&self) -> String {
        self.read("stderr")
    }

    /// Waits for a line with `marker` on either stream, and returns what follows it there.
    #[track_caller]
    pub fn wait_for(&mut self, marker: &str) -> String {
        match self.try_wait_for(marker) {
            Ok(rest) => rest,
            Err(text) => panic!("exited without saying {marker:?}:\n{text}"),
        }
    }

    /// Like `wait_for`, but an exit without that line is an error that holds all the output.
    #[track_caller]
    pub fn try_wait_for(&mut self, marker: &str) -> Result<String, String> {
        self.poll(marker, |process| {
            let has_exited = process.child.try_wait().unwrap().is_some();
            let text = process.stdout() + &process.stderr();
            let rest = text
                .split_once(marker)
                .and_then(|(_, rest)| rest.split_once('\n'));
            match rest {
                Some((line, _)) => Some(Ok(line.to_owned())),
                None => has_exited.then_some(Err(text)),
            }
        })
    }

    pub fn signal(&self, signal: Signal) {
        send_signal(Recipient::child(&self.child), Some(signal)).unwrap();
    }

    #[track_caller]
    pub fn finish(mut self) -> Finished {
        let status = self.poll("the exit", |process| process.child.try_wait().unwrap());
        Finished {
            code: status.code(),
            stdout: self.stdout(),
            stderr: self.stderr(),
        }
    }

    #[track_caller]
    fn poll<T>(&mut self, what: &str, mut look: impl FnMut(&mut Self) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(found) = look(self) {
                return found;
            }
            assert!(
                Instant::now() < deadline,
                "gave up waiting for {what}:\n{}",
                self.stderr()
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.output.path().join(name)).unwrap()).into_owned()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = kill_child(&mut self.child);
    }
}

impl Finished {
    #[track_caller]
    pub fn with_code(self, code: i32) -> Self {
        assert_eq!(
            self.code,
            Some(code),
            "stdout:\n{}\nstderr:\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Asserts that stderr has this text.
    #[track_caller]
    pub fn saying(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "{text:?} is not in:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
