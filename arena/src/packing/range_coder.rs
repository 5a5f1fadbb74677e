//! A range coder, which spends on each symbol just the bits that its probability calls for.

/// Either direction, so that a format is described once for both. A decoder ignores the values that
/// it is given, and returns those that it reads.
pub trait Coder {
    const DECODES: bool;

    /// Where in `0..total` the next symbol lies, if this decodes.
    fn point(&self, total: u16) -> Option<u16>;

    /// Passes a symbol that has `size` of the `total`, from `start` on.
    fn narrow(&mut self, start: u16, size: u16, total: u16);

    /// One of `total` values that are equally likely.
    #[inline]
    fn uniform(&mut self, value: u16, total: u16) -> u16 {
        let value = self.point(total).unwrap_or(value);
        self.narrow(value, 1, total);
        value
    }

    /// The lowest `count` bits of `value`, of which there are at most 15.
    #[inline]
    fn bits(&mut self, value: u64, count: u32) -> u64 {
        let total = 1 << count;
        self.uniform((value & 0xffff) as u16 & (total - 1), total)
            .into()
    }
}

/// Four bytes are written or read whenever the range falls below this.
const LEAST_RANGE: u64 = 1 << 32;

pub struct Encoder {
    words: Vec<u32>,
    low: u64,
    range: u64,
}

impl Encoder {
    pub fn new(capacity: usize) -> Self {
        Self {
            words: Vec::with_capacity(capacity / 4),
            low: 0,
            range: u64::MAX,
        }
    }

    /// Ends with the number in the range that has the most zeros at its end, and leaves those out.
    pub fn finish(mut self) -> Vec<u8> {
        let mask = (1 << self.range.ilog2()) - 1;
        self.raise(mask);
        let last = (self.low & !mask).to_be_bytes();
        let zeros = last.iter().rev().take_while(|&&byte| byte == 0).count();
        let mut bytes: Vec<_> = self.words.into_iter().flat_map(u32::to_be_bytes).collect();
        bytes.extend(&last[..last.len() - zeros]);
        bytes
    }

    fn raise(&mut self, step: u64) {
        let mut carry;
        (self.low, carry) = self.low.overflowing_add(step);
        // One step carries at random, so it is added without a branch. Further ones are very rare.
        for word in self.words.iter_mut().rev() {
            (*word, carry) = word.overflowing_add(carry.into());
            if !carry {
                break;
            }
        }
    }
}

impl Coder for Encoder {
    const DECODES: bool = false;

    fn point(&self, _: u16) -> Option<u16> {
        None
    }

    #[inline]
    fn narrow(&mut self, start: u16, size: u16, total: u16) {
        let unit = self.range / u64::from(total);
        self.raise(unit * u64::from(start));
        self.range = unit * u64::from(size);
        if self.range < LEAST_RANGE {
            self.words.push((self.low >> 32) as u32);
            (self.low, self.range) = (self.low << 32, self.range << 32);
        }
    }
}

/// It reads zeros past the end, and makes some symbols of any bytes.
pub struct Decoder {
    bytes: std::vec::IntoIter<u8>,
    /// How far the number lies above the start of the range.
    offset: u64,
    range: u64,
}

impl Decoder {
    pub fn new(bytes: Vec<u8>) -> Self {
        let mut decoder = Self {
            bytes: bytes.into_iter(),
            offset: 0,
            range: u64::MAX,
        };
        decoder.read(8);
        decoder
    }

    fn read(&mut self, count: usize) {
        for _ in 0..count {
            self.offset = self.offset << 8 | u64::from(self.bytes.next().unwrap_or(0));
        }
    }
}

impl Coder for Decoder {
    const DECODES: bool = true;

    #[inline]
    fn point(&self, total: u16) -> Option<u16> {
        let point = self.offset / (self.range / u64::from(total));
        Some(point.try_into().unwrap_or(u16::MAX).min(total - 1))
    }

    #[inline]
    fn narrow(&mut self, start: u16, size: u16, total: u16) {
        let unit = self.range / u64::from(total);
        self.offset -= unit * u64::from(start);
        self.range = unit * u64::from(size);
        if self.range < LEAST_RANGE {
            self.read(4);
            self.range <<= 32;
        }
    }
}

/// Codes numbers by how often their size has come up so far. The sizes are 0, 1, 2, 3, 4 to 5, 6 to
/// 7, 8 to 11 and so on, and the last is for all from 49,152 on.
pub struct Sizes {
    /// For each size, its weight with those of all smaller ones.
    ends: [u16; 32],
}

impl Default for Sizes {
    fn default() -> Self {
        let mut ends = [0; 32];
        ends.iter_mut().zip(1..).for_each(|(end, sum)| *end = sum);
        Self { ends }
    }
}

impl Sizes {
    const LAST: u32 = 31;
    const GAIN: u16 = 4;

    pub fn code(&mut self, coder: &mut impl Coder, value: u64) -> u64 {
        let total = self.ends[Self::LAST as usize];
        let size = if let Some(point) = coder.point(total) {
            self.ends.iter().map(|&end| u32::from(end <= point)).sum()
        } else {
            let shift = (value | 2).ilog2() - 1;
            Self::LAST.min(2 * shift + (value >> shift & 3) as u32)
        };
        let start = size.checked_sub(1).map_or(0, |it| self.ends[it as usize]);
        coder.narrow(start, self.ends[size as usize] - start, total);
        if total < u16::MAX - Self::GAIN {
            for end in &mut self.ends {
                *end += Self::GAIN * u16::from(*end > start);
            }
        }
        if size == Self::LAST {
            return (0..8)
                .map(|byte| coder.bits(value >> (8 * byte), 8) << (8 * byte))
                .sum();
        }
        let shift = (size / 2).saturating_sub(1);
        u64::from(size - 2 * shift) << shift | coder.bits(value, shift)
    }
}
