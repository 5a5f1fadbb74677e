//! A seeded order of `0..len` that takes no memory.
//!
//! A stored pair names its opening only by seed and index, so nothing here may ever change.

const ROUNDS: u64 = 8;

/// Where `index`, which is below `len`, goes in the order that `seed` picks.
pub(super) fn shuffled(index: u64, len: u64, seed: u64) -> u64 {
    let half_bits = (u64::BITS - len.leading_zeros()).div_ceil(2);
    // The network permutes at most four times `len` values. Following the cycle of `index` to its
    // next value below `len` (cycle walking) makes that a permutation of `0..len`.
    let mut value = index;
    loop {
        value = feistel(value, half_bits, seed);
        if value < len {
            return value;
        }
    }
}

fn feistel(value: u64, half_bits: u32, seed: u64) -> u64 {
    let mask = (1 << half_bits) - 1;
    let (mut left, mut right) = (value >> half_bits, value & mask);
    for round in 0..ROUNDS {
        let noise = hash(hash(seed, round), right);
        (left, right) = (right, left.wrapping_add(noise) & mask);
    }
    left << half_bits | right
}

/// Hashes two numbers. Stored tests reproduce their random choices from a seed with it, so its
/// results must never change.
pub fn hash(seed: u64, value: u64) -> u64 {
    mix(mix(seed) ^ value)
}

fn mix(mut value: u64) -> u64 {
    /// The first 64 bits of the fractions of the square roots of 3, 5 and 7. All are odd.
    const MULTIPLIERS: [u64; 3] = [
        0xBB67_AE85_84CA_A73B,
        0x3C6E_F372_FE94_F82B,
        0xA54F_F53A_5F1D_36F1,
    ];
    for multiplier in MULTIPLIERS {
        value = value.wrapping_add(1).wrapping_mul(multiplier);
        value ^= value >> 32;
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(len: u64, seed: u64) -> Vec<u64> {
        (0..len).map(|index| shuffled(index, len, seed)).collect()
    }

    #[test]
    fn every_length_is_permuted() {
        for len in (1..=70).chain([255, 256, 257, 4097]) {
            let mut order = order(len, len * 31);
            order.sort_unstable();
            assert!(order.into_iter().eq(0..len), "length {len}");
        }
    }

    #[test]
    fn the_order_never_changes() {
        assert_eq!(order(10, 0), [3, 8, 5, 2, 7, 4, 6, 9, 0, 1]);
        assert_eq!(shuffled(123_456, 2_600_000, u64::MAX), 2_362_909);
    }

    #[test]
    fn any_opening_is_as_likely_to_come_first() {
        let mut firsts = [0; 10];
        for seed in 0..10_000 {
            firsts[usize::try_from(shuffled(0, 10, seed)).unwrap()] += 1;
        }
        // Four standard deviations.
        assert!(firsts.iter().all(|n| (880..1120).contains(n)), "{firsts:?}");
    }
}
