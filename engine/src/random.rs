//! Seeded random numbers that are the same on every platform.

/// The `SplitMix64` generator. It also runs at compile time.
pub struct Random(u64);

impl Random {
    /// Starts the sequence that `seed` names.
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The next 64 random bits.
    pub const fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A random number from 0 to below 1.
    #[expect(clippy::cast_precision_loss, reason = "24 bits fit")]
    pub(crate) const fn fraction(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// A random index into `len` items.
    pub const fn below(&mut self, len: usize) -> usize {
        scale(self.bits(), len)
    }
}

/// Maps evenly spread bits to `0..len` without a division.
#[expect(clippy::cast_possible_truncation, reason = "the result is below `len`")]
pub(crate) const fn scale(bits: u64, len: usize) -> usize {
    ((bits as u128 * len as u128) >> u64::BITS) as usize
}
