//! Recent scores of the network. Each iteration of a search meets most positions of the one before,
//! and looking one up costs less than reading the network's weights.

/// Few enough to stay in the processor's own cache.
const SLOTS: usize = 1 << 15;

/// A key's low bits choose the slot, which has the key's high half and the score.
#[derive(Clone)]
pub struct Cache(Vec<(u32, i32)>);

impl Cache {
    pub fn new() -> Self {
        Self(vec![(0, 0); SLOTS])
    }

    /// The score that is stored for `key`, or else that of `evaluate`, which then takes the slot.
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "each cast picks bits")]
    pub fn score(&mut self, key: u64, evaluate: impl FnOnce() -> i32) -> i32 {
        let (slot, check) = (&mut self.0[key as usize % SLOTS], (key >> u32::BITS) as u32);
        if slot.0 != check {
            *slot = (check, evaluate());
        }
        slot.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_is_kept_until_another_key_takes_its_slot() {
        let (mut cache, key, rival) = (Cache::new(), 1 << 40 | 5, 1 << 41 | 5);
        let asked = [(key, -1), (key, 2), (rival, 3), (key, 4)];
        let scores = asked.map(|(key, score)| cache.score(key, || score));
        assert_eq!(scores, [-1, -1, 3, 4]);
    }
}
