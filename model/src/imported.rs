//! What a test from `OpenBench` has besides its spec and its tally.

use elomill_proto::validate::line;
use elomill_proto::{Digest, Invalid, v1};
use schemars::JsonSchema;
use serde::Serialize;

/// The mark of an imported test. Such a test has no pairs, no snapshots and no packed book: its
/// spec has [`Imported::no_file`] in their places.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Imported {
    /// Its number in `OpenBench`.
    pub number: u64,
    /// As `OpenBench` had it.
    #[serde(skip)]
    pub llr: Option<f64>,
    /// Whether it counted single games, with any bounds in `BayesElo`.
    pub trinomial: bool,
    /// The engine that played as base.
    pub base_engine: String,
    /// The hash of the archive of its games, if they were kept.
    pub archive: Option<Digest>,
    /// The size of that archive.
    #[serde(skip)]
    pub archive_bytes: u64,
    /// Whether it was deleted in `OpenBench`.
    #[serde(skip)]
    pub deleted: bool,
}

impl Imported {
    /// Stands for a file that the coordinator does not have.
    pub fn no_file() -> Digest {
        Digest::of("")
    }
}

impl TryFrom<v1::Imported> for Imported {
    type Error = Invalid;

    fn try_from(message: v1::Imported) -> Result<Self, Invalid> {
        Ok(Self {
            number: message.number,
            llr: message.llr,
            trinomial: message.trinomial,
            base_engine: line("engine name", message.base_engine)?,
            archive: message.archive.map(Digest::try_from).transpose()?,
            archive_bytes: message.archive_bytes,
            deleted: message.deleted,
        })
    }
}

impl From<Imported> for v1::Imported {
    fn from(imported: Imported) -> Self {
        Self {
            number: imported.number,
            llr: imported.llr,
            trinomial: imported.trinomial,
            base_engine: imported.base_engine,
            archive: imported.archive.map(Into::into),
            archive_bytes: imported.archive_bytes,
            deleted: imported.deleted,
        }
    }
}
