//! What is submitted: a test or a series.

use elomill_proto::Location;

use crate::{FrozenPlan, FrozenSpec, add_new};

/// What is submitted.
#[derive(Clone, Debug)]
pub enum FrozenWork {
    /// One test.
    Test(Box<FrozenSpec>),
    /// A series of them.
    Series(FrozenPlan),
}

impl FrozenWork {
    /// The tests that it may start.
    pub fn specs(&self) -> Vec<&FrozenSpec> {
        match self {
            Self::Test(spec) => vec![spec],
            Self::Series(plan) => plan.specs().collect(),
        }
    }

    /// Its kind, if it is a series.
    pub fn kind_of_series(&self) -> Option<crate::SeriesKind> {
        match self {
            Self::Test(_) => None,
            Self::Series(plan) => Some(plan.kind),
        }
    }

    /// As [`Self::specs`].
    pub fn specs_mut(&mut self) -> Vec<&mut FrozenSpec> {
        match self {
            Self::Test(spec) => vec![spec],
            Self::Series(plan) => plan
                .members
                .iter_mut()
                .flat_map(|it| &mut it.spec)
                .collect(),
        }
    }

    /// Stores a warning with each test that builds an engine, and says whether there is one.
    pub fn warn_where_built(&mut self, warning: &str) -> bool {
        let mut is_built = false;
        for spec in self.specs_mut().into_iter().filter(|it| it.has_builds()) {
            spec.frozen.warnings.push(warning.to_owned());
            is_built = true;
        }
        is_built
    }

    /// Where each file is that workers need for it.
    pub fn locations(&self) -> Vec<Location> {
        let mut locations = Vec::new();
        add_new(
            &mut locations,
            self.specs().into_iter().flat_map(FrozenSpec::locations),
        );
        locations
    }
}
