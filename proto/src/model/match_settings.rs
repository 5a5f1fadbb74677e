//! The values of a test's [`ExtraSettings`], as worker and coordinator both read them. Internal to
//! Elomill.

use std::num::{NonZeroU32, NonZeroU64};
use std::{collections::BTreeSet, fmt, path::PathBuf, str::FromStr};

use elomill_arena::{Adjudication, BookOrder, Side, fold};
use strum::VariantArray;

use crate::{Capability, ExtraSettings, Invalid};

/// The default is a test that has none of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MatchSettings {
    /// How the rules and the tablebases are read.
    pub adjudication: Adjudication,
    /// The order of the openings.
    pub book_order: BookOrder,
    /// Whether each game gets new processes.
    pub restart: bool,
    /// Whose speed scales the clocks.
    pub scale_by: ScaleBy,
    /// Games are adjudicated by the worker's own tables of up to this many pieces.
    pub worker_syzygy: Option<NonZeroU32>,
    /// Engines are given the worker's own tables, for up to this many pieces.
    pub engine_syzygy: Option<NonZeroU32>,
    /// What is kept of each search for the PGN.
    pub pgn_extras: PgnExtras,
    /// Whether principal variations are checked.
    pub check_pv: bool,
    /// The file on the coordinator's own machine that gets the engines' lines.
    pub log: Option<PathBuf>,
}

/// The value of `book-order`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum OpeningOrder {
    /// As the seed picks.
    Random,
    /// As in the file.
    Sequential,
}

/// Whose bench speed scales both clocks.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum ScaleBy {
    /// Dev's.
    Dev,
    /// Base's.
    #[default]
    Base,
    /// The factor is the mean of those that each would give.
    Both,
}

/// Something of a search that a move's comment can have, in the order in which it has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum PgnExtra {
    /// The mover's clock.
    TimeLeft,
    /// The nodes searched.
    Nodes,
    /// The selective depth.
    SelDepth,
    /// The principal variation.
    Pv,
}

/// The value of `pgn-extras`, such as `nodes,pv`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PgnExtras(pub BTreeSet<PgnExtra>);

impl ExtraSettings {
    /// Parses each value.
    pub fn read(&self) -> Result<MatchSettings, Invalid> {
        let is_on = |key| self.get(key).map(Option::unwrap_or_default);
        let worker_syzygy: Option<NonZeroU32> = self.get(Capability::WorkerSyzygy)?;
        let pieces = [worker_syzygy, self.get(Capability::SyzygyPieces)?];
        let start: Option<NonZeroU64> = self.get(Capability::BookStart)?;
        Ok(MatchSettings {
            adjudication: Adjudication {
                one_sided: is_on(Capability::OneSidedResign)?,
                tablebase_pieces: pieces.into_iter().flatten().min().map(NonZeroU32::get),
                tablebase_ignores_fifty: is_on(Capability::SyzygyIgnoreFifty)?,
                tablebase_outcomes: self.get(Capability::SyzygyResults)?.unwrap_or_default(),
            },
            book_order: BookOrder {
                sequential: self.get(Capability::BookOrder)? == Some(OpeningOrder::Sequential),
                skipped: start.map_or(0, |start| start.get() - 1),
            },
            restart: is_on(Capability::Restart)?,
            scale_by: self.get(Capability::ScaleBy)?.unwrap_or_default(),
            worker_syzygy,
            engine_syzygy: self.get(Capability::EngineSyzygy)?,
            pgn_extras: self.get(Capability::PgnExtras)?.unwrap_or_default(),
            check_pv: is_on(Capability::CheckPv)?,
            log: self.get(Capability::Log)?,
        })
    }
}

impl MatchSettings {
    /// Whether workers add notes to the games.
    pub fn has_notes(&self) -> bool {
        self.check_pv || !self.pgn_extras.0.is_empty()
    }
}

impl ScaleBy {
    /// The sides whose speeds count.
    pub fn sides(self) -> &'static [Side] {
        match self {
            Self::Dev => &[Side::Dev],
            Self::Base => &[Side::Base],
            Self::Both => &Side::BOTH,
        }
    }
}

impl FromStr for PgnExtras {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = text.split([',', ' ']).filter(|word| !word.is_empty());
        let extras = words.filter(|word| fold(word) != "off").map(|word| {
            let found = PgnExtra::VARIANTS
                .iter()
                .find(|it| it.to_string() == fold(word));
            let all = Self(PgnExtra::VARIANTS.iter().copied().collect());
            found.copied().ok_or(format!("{word:?} is not among {all}"))
        });
        extras.collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for PgnExtras {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.0.iter().map(PgnExtra::to_string).collect();
        f.write_str(&if names.is_empty() {
            "off".to_owned()
        } else {
            names.join(",")
        })
    }
}
