//! A test that is not yet frozen.

use elomill_arena::Sides;
use elomill_model::FrozenSpec;

use crate::Settings;
use crate::source::Source;

/// A test with what it was made from.
pub(super) struct Draft<'a> {
    pub spec: FrozenSpec,
    /// With all layers combined.
    pub settings: Settings,
    pub sources: Sides<Option<Source<'a>>>,
    /// The size of its book.
    pub openings: u64,
}
