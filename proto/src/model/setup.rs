//! Everything that a worker needs in order to play a test's games.

use std::num::NonZeroU32;

use elomill_arena::{
    Book, BookError, BookOrder, EngineOption, Limit, Opening, OptionOrigin, Rules, Side, Sides,
    Timeouts,
};
use serde::Serialize;

use super::{Input, Location, Openings, Program};
use crate::validate::{each, line, optional_line, required};
use crate::{Digest, Invalid, v1};

/// The engines, openings and rules of a test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Setup {
    /// Dev and base.
    pub engines: Sides<Contestant>,
    /// The packed [`Book`].
    pub book: Digest,
    /// Orders the book.
    pub seed: u64,
    /// Where each game starts.
    pub openings: Openings,
    /// How games are decided.
    pub rules: Rules,
    /// How long the runner waits for an engine.
    pub timeouts: Timeouts,
    /// Syzygy win/draw/loss files; none for no tablebase adjudication.
    pub tablebases: Vec<Input>,
}

/// An engine with its limit and options.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Contestant {
    /// The engine.
    pub program: Program,
    /// Its limit, before any scaling.
    pub limit: Limit,
    /// Its UCI options.
    pub options: Vec<EngineOption>,
}

impl Contestant {
    /// The threads that it searches with.
    pub fn threads(&self) -> NonZeroU32 {
        let threads = self.number_option("Threads").and_then(NonZeroU32::new);
        threads.unwrap_or(NonZeroU32::MIN)
    }

    /// The size of its hash table, if it is set.
    pub fn hash_mb(&self) -> Option<u32> {
        self.number_option("Hash")
    }

    /// Adds these options, in place of any of the same names.
    pub fn set_options(&mut self, options: Vec<EngineOption>) {
        let is_replaced = |old: &EngineOption| {
            options
                .iter()
                .any(|new| new.name.eq_ignore_ascii_case(&old.name))
        };
        self.options.retain(|old| !is_replaced(old));
        self.options.extend(options);
    }

    fn number_option(&self, name: &str) -> Option<u32> {
        let mut options = self.options.iter();
        let option = options.rfind(|option| option.name.eq_ignore_ascii_case(name))?;
        option.value.as_ref()?.trim().parse().ok()
    }
}

impl Setup {
    /// The openings of a pair's games, unless the engine generates them. Internal to Elomill.
    #[doc(hidden)]
    pub fn openings_in(
        &self,
        order: BookOrder,
        book: &Book,
        pair: u64,
    ) -> Result<Option<[Opening; 2]>, BookError> {
        let opening = |index| book.opening_in(order, self.seed, index);
        Ok(match self.openings {
            Openings::Paired => {
                let shared = opening(pair)?;
                Some([shared.clone(), shared])
            }
            Openings::Single => {
                let first = pair.wrapping_mul(2);
                Some([opening(first)?, opening(first + 1)?])
            }
            Openings::Genfens { .. } => None,
        })
    }

    /// The cores that one game occupies. The engines take turns, so they share them.
    pub fn cores_per_game(&self) -> NonZeroU32 {
        self.engines.dev.threads().max(self.engines.base.threads())
    }

    /// Whether a machine's speed matters to the games.
    pub fn is_timed(&self) -> bool {
        self.engines.dev.limit.is_timed() || self.engines.base.limit.is_timed()
    }

    /// Whether an opening gives the same games each time that it is played.
    pub fn is_deterministic(&self) -> bool {
        !self.is_timed() && self.cores_per_game() == NonZeroU32::MIN
    }

    /// Where each file is that a worker needs.
    pub fn locations(&self) -> Vec<Location> {
        let mut locations = vec![Location::Blob(self.book)];
        let mut inputs: Vec<&Input> = self.tablebases.iter().collect();
        for side in Side::BOTH {
            match &self.engines[side].program {
                Program::Executable(input) => inputs.push(input),
                Program::Build(build) => {
                    locations.push(Location::Blob(build.snapshot));
                    inputs.extend(&build.network);
                }
            }
        }
        locations.extend(inputs.into_iter().map(|input| input.location().clone()));
        locations
    }

    /// Whether either side's build needs the network.
    pub fn needs_build_network(&self) -> bool {
        [&self.engines.dev, &self.engines.base]
            .iter()
            .any(|engine| matches!(&engine.program, Program::Build(build) if build.needs_network))
    }
}

impl TryFrom<v1::Setup> for Setup {
    type Error = Invalid;

    fn try_from(setup: v1::Setup) -> Result<Self, Invalid> {
        Ok(Self {
            engines: Sides {
                dev: required("dev", setup.dev)?,
                base: required("base", setup.base)?,
            },
            book: setup.book.try_into()?,
            seed: setup.seed,
            openings: Openings::decode(setup.openings)?,
            rules: required("rules", setup.rules)?,
            timeouts: required("time-outs", setup.timeouts)?,
            tablebases: each(setup.tablebases)?,
        })
    }
}

impl From<Setup> for v1::Setup {
    fn from(setup: Setup) -> Self {
        Self {
            dev: Some(setup.engines.dev.into()),
            base: Some(setup.engines.base.into()),
            book: setup.book.into(),
            seed: setup.seed,
            openings: setup.openings.encode(),
            rules: Some(setup.rules.into()),
            timeouts: Some(setup.timeouts.into()),
            tablebases: setup.tablebases.into_iter().map(Into::into).collect(),
        }
    }
}

impl TryFrom<v1::Contestant> for Contestant {
    type Error = Invalid;

    fn try_from(contestant: v1::Contestant) -> Result<Self, Invalid> {
        Ok(Self {
            program: required("program", contestant.program)?,
            limit: contestant
                .limit
                .parse()
                .map_err(|error| Invalid::new("limit", error))?,
            options: each(contestant.options)?,
        })
    }
}

impl From<Contestant> for v1::Contestant {
    fn from(contestant: Contestant) -> Self {
        Self {
            program: Some(contestant.program.into()),
            limit: contestant.limit.to_string(),
            options: contestant.options.into_iter().map(Into::into).collect(),
        }
    }
}

impl TryFrom<v1::EngineOption> for EngineOption {
    type Error = Invalid;

    fn try_from(option: v1::EngineOption) -> Result<Self, Invalid> {
        Ok(Self {
            name: line("option name", option.name)?,
            value: optional_line("option value", option.value)?,
            origin: if option.is_default {
                OptionOrigin::Default
            } else {
                OptionOrigin::User
            },
        })
    }
}

impl From<EngineOption> for v1::EngineOption {
    fn from(option: EngineOption) -> Self {
        Self {
            name: option.name,
            value: option.value,
            is_default: option.origin == OptionOrigin::Default,
        }
    }
}
