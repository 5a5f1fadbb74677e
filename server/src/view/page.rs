//! Long lists, a page at a time.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Serialize;

/// One page of a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Page<T> {
    /// What is on it; nothing if it lies beyond the end.
    pub items: Vec<T>,
    /// Its number, from 1.
    pub page: NonZeroU32,
    /// The number of the last page.
    pub pages: u64,
    /// The length of the whole list.
    pub total: u64,
}

/// The part of a list that one page shows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PageNumber(pub NonZeroU32);

impl PageNumber {
    pub const SIZE: u32 = 50;

    pub fn offset(self) -> u32 {
        (self.0.get() - 1).saturating_mul(Self::SIZE)
    }

    pub fn page<T>(self, items: Vec<T>, total: u64) -> Page<T> {
        Page {
            items,
            page: self.0,
            pages: total.div_ceil(Self::SIZE.into()).max(1),
            total,
        }
    }
}
