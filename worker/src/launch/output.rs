//! A job's output, as lines, in bounded memory.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};
use std::{fmt, process::Child};

use elomill_arena::{Pipes, Stream};

/// Longer lines are cut. It is this large because `cargo metadata` prints a workspace as one line.
pub const MAX_LINE_BYTES: usize = 1024 * 1024;
const READ_BYTES: usize = 16 * 1024;
const TAIL_LINES: usize = 40;
const TAIL_LINE_BYTES: usize = 300;

/// A child's two output streams. Each has its own pipe, so that neither splits the other's lines.
pub struct Output {
    pipes: Pipes,
    lines: [PartialLine; 2],
}

/// What a stream has had since its last line break.
struct PartialLine {
    stream: Stream,
    line: Vec<u8>,
}

impl Output {
    pub fn take_from(child: &mut Child) -> io::Result<Self> {
        let empty = |stream| PartialLine {
            stream,
            line: Vec::new(),
        };
        Ok(Self {
            pipes: Pipes::take_from(child)?,
            lines: [Stream::Stdout, Stream::Stderr].map(empty),
        })
    }

    pub fn is_open(&self) -> bool {
        self.pipes.stdout.is_some() || self.pipes.stderr.is_some()
    }

    /// Passes on what arrives within `timeout`, and says whether anything did.
    pub fn pump(
        &mut self,
        timeout: Duration,
        read: &mut impl FnMut(Stream, &str) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<(), bool>> {
        let [stdout, stderr] = self.pipes.poll(false, timeout)?;
        if (stdout && self.lines[0].pump(&mut self.pipes.stdout, read)?.is_break())
            || (stderr && self.lines[1].pump(&mut self.pipes.stderr, read)?.is_break())
        {
            return Ok(ControlFlow::Break(()));
        }
        Ok(ControlFlow::Continue(stdout || stderr))
    }

    /// Passes on what has been written and not yet read.
    pub fn drain(
        mut self,
        limit: Duration,
        read: &mut impl FnMut(Stream, &str) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let start = Instant::now();
        while start.elapsed() < limit {
            self.pipes.settle();
            if self.pump(Duration::ZERO, read)? != ControlFlow::Continue(true) {
                break;
            }
        }
        for line in &mut self.lines {
            let _ = line.end_line(read);
        }
        Ok(())
    }
}

impl PartialLine {
    fn pump(
        &mut self,
        pipe: &mut Option<impl Read>,
        read: &mut impl FnMut(Stream, &str) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<()>> {
        let mut buffer = [0; READ_BYTES];
        let count = pipe.as_mut().map_or(Ok(0), |it| it.read(&mut buffer))?;
        if count == 0 {
            *pipe = None;
            return Ok(self.end_line(read));
        }
        Ok(buffer[..count].iter().try_for_each(|&byte| {
            if matches!(byte, b'\n' | b'\r') {
                return self.end_line(read);
            }
            if self.line.len() < MAX_LINE_BYTES {
                self.line.push(byte);
            }
            ControlFlow::Continue(())
        }))
    }

    fn end_line(
        &mut self,
        read: &mut impl FnMut(Stream, &str) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.line.is_empty() {
            return ControlFlow::Continue(());
        }
        let flow = read(self.stream, &String::from_utf8_lossy(&self.line));
        self.line.clear();
        flow
    }
}

/// The last lines of a log, fit to show on a terminal.
#[derive(Debug, Default)]
pub struct LogTail(VecDeque<String>);

impl LogTail {
    /// Adds a line, and forgets the oldest if there are too many.
    pub fn push(&mut self, line: &str) {
        if self.0.len() == TAIL_LINES {
            self.0.pop_front();
        }
        let start = &line[..line.floor_char_boundary(TAIL_LINE_BYTES)];
        self.0.push_back(start.replace(char::is_control, " "));
    }

    /// Drops the commands that a build echoed before its first error, if it shows one.
    pub fn skip_to_diagnostics(&mut self, is_tool: impl Fn(&str) -> bool) {
        let is_command = |line: &str| {
            line.split_once(' ')
                .is_some_and(|(program, _)| is_tool(program))
        };
        if let Some(first_error) = self.0.iter().position(|line| line.contains("error:")) {
            let mut rest = self.0.split_off(first_error);
            self.0.retain(|line| !is_command(line));
            self.0.append(&mut rest);
        }
    }

    /// Whether one of the lines has `text` in it.
    pub fn mentions(&self, text: &str) -> bool {
        self.0.iter().any(|line| line.contains(text))
    }
}

impl fmt::Display for LogTail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("It printed nothing.");
        }
        f.write_str("The end of its output:")?;
        self.0.iter().try_for_each(|line| write!(f, "\n    {line}"))
    }
}
