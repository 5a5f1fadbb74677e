//! EPD lines, gathered so that all cores can parse them.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::thread;

use super::collector::Collector;
use super::{entry::Entry, epd};
use crate::Variant;
use crate::in_parallel;

const BATCH_BYTES: usize = 1 << 19;
/// Fewer lines are not worth a thread.
const MIN_LINES_PER_THREAD: usize = 500;

pub(super) struct Batch {
    variant: Variant,
    threads: usize,
    text: String,
    /// Each line's number, and where it is in `text`.
    lines: Vec<(u64, Range<usize>)>,
}

impl Batch {
    pub(super) fn new(variant: Variant) -> Self {
        Self {
            variant,
            threads: thread::available_parallelism().map_or(1, NonZeroUsize::get),
            text: String::new(),
            lines: Vec::new(),
        }
    }

    pub(super) fn feed(&mut self, line: u64, text: &str, collector: &mut Collector) {
        let start = self.text.len();
        self.text.push_str(text);
        self.lines.push((line, start..self.text.len()));
        if self.text.len() >= BATCH_BYTES {
            self.flush(collector);
        }
    }

    /// Hands the lines to `collector`, in their order.
    pub(super) fn flush(&mut self, collector: &mut Collector) {
        let parse = |(line, place): &(u64, Range<usize>)| {
            let read = epd::position(*line, &self.text[place.clone()], self.variant);
            let lost_castling_right = read.as_ref().is_ok_and(|it| it.lost_castling_right);
            let entry = read.and_then(|it| Entry::new(*line, &it.position.into()));
            (*line, entry, lost_castling_right)
        };
        let share = self
            .lines
            .len()
            .div_ceil(self.threads)
            .max(MIN_LINES_PER_THREAD);
        let parsed = in_parallel(self.lines.chunks(share), |lines| {
            lines.iter().map(parse).collect::<Vec<_>>()
        });
        for (line, entry, lost_castling_right) in parsed.into_iter().flatten() {
            if lost_castling_right {
                collector.note_lost_castling_right(line);
            }
            collector.add(line, entry);
        }
        self.text.clear();
        self.lines.clear();
    }
}
