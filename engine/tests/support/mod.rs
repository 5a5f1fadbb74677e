//! The real binary, over its standard streams.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

pub const BINARY: &str = env!("CARGO_BIN_EXE_elomill-engine");

pub struct Engine {
    pub process: Child,
    pub output: Lines<BufReader<ChildStdout>>,
}

impl Engine {
    pub fn start() -> Self {
        let mut process = Command::new(BINARY)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(process.stdout.take().unwrap()).lines();
        Self { process, output }
    }

    pub fn send(&mut self, commands: impl AsRef<[u8]>) {
        let input = self.process.stdin.as_mut().unwrap();
        input
            .write_all(&[commands.as_ref(), b"\n"].concat())
            .unwrap();
    }

    /// All that the engine says up to the end of the first line that contains `end`.
    pub fn ask(&mut self, commands: &str, end: &str) -> String {
        self.send(commands);
        let mut answer = String::new();
        while !answer.contains(end) {
            answer += &self.output.next().expect("the engine exited").unwrap();
            answer.push('\n');
        }
        answer
    }

    pub fn best_move(&mut self, commands: &str) -> String {
        last_value(&self.ask(commands, "bestmove"), "bestmove")
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        if let Some(mut input) = self.process.stdin.take() {
            let _ = input.write_all(b"quit\n");
        }
        let _ = self.process.wait();
    }
}

/// The word after the last `key`.
pub fn last_value(text: &str, key: &str) -> String {
    text.rsplit_once(&format!("{key} "))
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap()
        .into()
}
