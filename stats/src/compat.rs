//! Former names of released items.

use crate::RandomDraw;

/// The former name of [`RandomDraw`].
#[deprecated = "renamed to `RandomDraw`"]
pub type Draw = RandomDraw;
