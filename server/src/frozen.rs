//! The successor of [`Spec`], which is public and so cannot gain fields. Internal to Elomill.

use std::mem;
use std::ops::{Deref, DerefMut};

use elomill_proto::validate::{each, line};
use elomill_proto::{Invalid, Pin, v1};

use crate::Spec;

/// All that is fixed about a test when it is submitted.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct FrozenSpec {
    pub spec: Spec,
    pub frozen: Frozen,
}

/// What is fixed at submission and has no field in [`Spec`].
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frozen {
    /// The local files that can change a game.
    pub pins: Vec<Pin>,
    /// Sentences on what weakens the result.
    pub warnings: Vec<String>,
    /// Whether every machine plays the clocks as given, whatever its speed.
    pub unscaled_clocks: bool,
}

impl Deref for FrozenSpec {
    type Target = Spec;

    fn deref(&self) -> &Spec {
        &self.spec
    }
}

impl DerefMut for FrozenSpec {
    fn deref_mut(&mut self) -> &mut Spec {
        &mut self.spec
    }
}

impl From<Spec> for FrozenSpec {
    fn from(spec: Spec) -> Self {
        let frozen = Frozen::default();
        Self { spec, frozen }
    }
}

impl TryFrom<v1::Spec> for FrozenSpec {
    type Error = Invalid;

    fn try_from(mut spec: v1::Spec) -> Result<Self, Invalid> {
        let warnings = spec.warnings.drain(..).map(|text| line("warning", text));
        let frozen = Frozen {
            warnings: warnings.collect::<Result<_, _>>()?,
            pins: each(mem::take(&mut spec.pins))?,
            unscaled_clocks: spec.unscaled_clocks,
        };
        let spec = spec.try_into()?;
        Ok(Self { spec, frozen })
    }
}

impl From<FrozenSpec> for v1::Spec {
    fn from(FrozenSpec { spec, frozen }: FrozenSpec) -> Self {
        Self {
            pins: frozen.pins.into_iter().map(Into::into).collect(),
            warnings: frozen.warnings,
            unscaled_clocks: frozen.unscaled_clocks,
            ..spec.into()
        }
    }
}
