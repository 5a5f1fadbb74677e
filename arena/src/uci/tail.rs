//! The end of what an engine said, kept as evidence in bounded memory.

use super::lines::Lines;

/// How much of a stream is kept.
pub(super) const TAIL_BYTES: usize = 4 * 1024;

/// How much of a line is kept in a transcript, so that one line cannot crowd out the others.
const TRANSCRIPT_LINE_BYTES: usize = 400;

/// The last [`TAIL_BYTES`] of a stream.
#[derive(Clone, Debug, Default)]
pub(super) struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        // Trimming only now and then keeps the cost per byte constant.
        if self.0.len() > 4 * TAIL_BYTES {
            self.0.drain(..self.0.len() - TAIL_BYTES);
        }
        self.0.extend_from_slice(last_bytes(bytes));
    }

    pub fn text(&self) -> String {
        printable(last_bytes(&self.0).trim_ascii_end())
    }
}

/// The last lines of the conversation with an engine.
#[derive(Clone, Debug, Default)]
pub(super) struct Transcript(Tail);

impl Transcript {
    pub fn sent(&mut self, lines: &[u8]) {
        self.record(b"\n> ", lines);
    }

    pub fn received(&mut self, lines: &[u8]) {
        self.record(b"\n< ", lines);
    }

    /// The conversation, ending in the `unfinished` line that the engine is still writing.
    pub fn text(&self, unfinished: &[u8]) -> String {
        let mut all = self.clone();
        all.record(b"\n< [no line end] ", unfinished);
        // What precedes the first line break is the rest of a line that scrolled away.
        let text = all.0.text();
        text.split_once('\n').unwrap_or_default().1.to_owned()
    }

    fn record(&mut self, marker: &[u8], lines: &[u8]) {
        const HALF: usize = TRANSCRIPT_LINE_BYTES / 2;
        for line in Lines(lines) {
            self.0.push(marker);
            if line.len() <= TRANSCRIPT_LINE_BYTES {
                self.0.push(line);
            } else {
                self.0.push(&line[..HALF]);
                self.0.push(b" [...] ");
                self.0.push(&line[line.len() - HALF..]);
            }
        }
    }
}

/// Text that is safe to show on a terminal. It is at most three times as long as `bytes`.
pub(super) fn printable(bytes: &[u8]) -> String {
    let is_unsafe = |c: char| c.is_control() && c != '\n' && c != '\t';
    String::from_utf8_lossy(bytes)
        .replace("\r\n", "\n")
        .replace(is_unsafe, "\u{fffd}")
}

fn last_bytes(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.len().saturating_sub(TAIL_BYTES)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tail_stays_small_and_harmless() {
        let mut tail = Tail::default();
        for size in (0..3 * TAIL_BYTES).step_by(97) {
            tail.push(&vec![0xff; size]);
            assert!(tail.0.len() <= 5 * TAIL_BYTES);
        }
        tail.push(b"\x1b[2Jone\r\ntwo\n");
        assert!(tail.text().len() <= 3 * TAIL_BYTES);
        assert!(tail.text().ends_with("\u{fffd}[2Jone\ntwo"));
    }

    #[test]
    fn a_transcript_marks_and_shortens_lines() {
        let mut transcript = Transcript::default();
        transcript.sent(format!("position {}e2e4\ngo\n", "a1a2 ".repeat(200)).as_bytes());
        transcript.received(b"info\r\n");
        let text = transcript.text(b"bestm");
        assert!(text.starts_with("> position a1a2") && text.contains("[...]"));
        assert!(text.ends_with("e2e4\n> go\n< info\n< [no line end] bestm"));
    }
}
