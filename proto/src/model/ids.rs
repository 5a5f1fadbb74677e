//! Numeric ids, each with its own type so that they cannot be mixed up.

use std::{fmt, num::ParseIntError, str::FromStr};

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        pub struct $name(pub u64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<Self, ParseIntError> {
                text.trim_start_matches('#').parse().map(Self)
            }
        }
    };
}

id! {
    /// A test, numbered from 1 in the order of submission.
    TestId
}
id! {
    /// A worker, numbered from 1 in the order of first joining.
    WorkerId
}
id! {
    /// A batch of pairs on loan to a worker. It is random, so that a database that was restored
    /// from a backup cannot mistake an old lease for a new one.
    LeaseId
}
