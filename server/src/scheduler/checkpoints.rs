//! A test's counts at even steps along its way, so that its path is drawn without reading its pairs.

use elomill_stats::Pentanomial;

/// When there are this many checkpoints, every other one is dropped.
const CAPACITY: usize = 256;

#[derive(Debug)]
pub(super) struct Checkpoints {
    /// The counts after `stride` pairs, after twice as many, and so on.
    counts: Vec<Pentanomial>,
    stride: u64,
    changed: bool,
}

impl Checkpoints {
    pub fn new() -> Self {
        Self {
            counts: Vec::new(),
            stride: 1,
            changed: true,
        }
    }

    /// Must be given the counts after every counted pair.
    pub fn note(&mut self, counts: Pentanomial) {
        if !counts.pairs().is_multiple_of(self.stride) {
            return;
        }
        self.counts.push(counts);
        self.changed = true;
        if self.counts.len() == CAPACITY {
            self.stride *= 2;
            self.counts
                .retain(|kept| kept.pairs().is_multiple_of(self.stride));
        }
    }

    /// The checkpoints, unless they are the same as at the last call.
    pub fn take_change(&mut self) -> Option<Vec<Pentanomial>> {
        std::mem::take(&mut self.changed).then(|| self.counts.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_test_keeps_few_even_checkpoints_and_seldom_writes_them() {
        let (mut checkpoints, mut counts) = (Checkpoints::new(), Pentanomial::default());
        let (mut stored, mut writes) = (Vec::new(), 0);
        for pair in 0..500_000 {
            counts.record(pair % 5);
            checkpoints.note(counts);
            if let Some(checkpoints) = checkpoints.take_change() {
                (stored, writes) = (checkpoints, writes + 1);
            }
        }
        let pairs: Vec<_> = stored.iter().map(|counts| counts.pairs()).collect();
        assert_eq!(pairs, (2048..500_000).step_by(2048).collect::<Vec<_>>());
        assert_eq!(stored[4], Pentanomial([2048; 5]));
        assert!(writes < 2000, "{writes}");
    }
}
