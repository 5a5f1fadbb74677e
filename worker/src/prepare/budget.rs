//! How many of a test's games this machine has the memory and the cores for.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering};

use elomill_arena::{Side, Sides, Topology};
use elomill_proto::{Failure, Setup};

use crate::{failure, machine::MEGABYTE};

/// What an engine with no bench is taken to need besides its hash table. It is Fishtest's allowance.
const UNMEASURED_MB: u64 = 182;
/// The least that any engine is given, since a game can touch more than a short bench does.
const LEAST_MB: u64 = 64;

/// The memory that the worker lends, and what the engines have been seen to use.
#[derive(Default)]
pub struct MemoryBudget {
    pub lent_mb: u64,
    /// The most bytes that each side has used in a bench; zero if it has had none.
    pub peaks: Sides<AtomicU64>,
}

impl MemoryBudget {
    /// How many of `wanted` benches of base fit at once, going by dev's.
    pub fn benches(&self, wanted: NonZeroU32) -> NonZeroU32 {
        self.fitting(wanted, self.engine_mb(Side::Dev))
    }

    /// How many of `wanted` games fit at once. Only a measured need is grounds for playing none.
    pub fn games(&self, wanted: NonZeroU32, setup: &Setup) -> Result<NonZeroU32, Failure> {
        let hash_mb = |side| u64::from(setup.engines[side].hash_mb().unwrap_or(0));
        self.games_with(wanted, hash_mb(Side::Dev) + hash_mb(Side::Base))
    }

    fn games_with(&self, wanted: NonZeroU32, hash_mb: u64) -> Result<NonZeroU32, Failure> {
        let [dev, base] = Side::BOTH.map(|side| self.peak_mb(side));
        if dev + base + hash_mb > self.lent_mb {
            return Err(failure::unfit(format!(
                "one game needs {dev} MB for dev and {base} MB for base, as their benches did, and \
                 {hash_mb} MB of hash, but the worker lends {} MB",
                self.lent_mb
            )));
        }
        let game_mb = self.engine_mb(Side::Dev) + self.engine_mb(Side::Base) + hash_mb;
        Ok(self.fitting(wanted, game_mb))
    }

    fn peak_mb(&self, side: Side) -> u64 {
        self.peaks[side].load(Ordering::Relaxed).div_ceil(MEGABYTE)
    }

    fn engine_mb(&self, side: Side) -> u64 {
        match self.peak_mb(side) {
            0 => UNMEASURED_MB,
            measured => measured.max(LEAST_MB),
        }
    }

    fn fitting(&self, wanted: NonZeroU32, each_mb: u64) -> NonZeroU32 {
        let fitting = (self.lent_mb / each_mb).try_into().unwrap_or(u32::MAX);
        wanted.min(NonZeroU32::new(fitting).unwrap_or(NonZeroU32::MIN))
    }
}

/// How many of `wanted` games to play at once, so that on a hybrid chip each keeps to one class of
/// core and none shares a core. Whoever lends more than the physical cores has chosen to share them.
pub fn games_for_cores(wanted: NonZeroU32, setup: &Setup, lent: NonZeroU32) -> NonZeroU32 {
    let topology = Topology::detect();
    let whole = topology.games_within_classes(setup.cores_per_game().get() as usize);
    let whole = whole.try_into().ok().and_then(NonZeroU32::new);
    let limit = whole.filter(|_| lent.get() as usize <= topology.cores());
    limit.map_or(wanted, |limit| limit.min(wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn games(lent_mb: u64, [dev, base]: [u64; 2]) -> Result<u32, String> {
        let peaks = Sides {
            dev: (dev * MEGABYTE).into(),
            base: (base * MEGABYTE).into(),
        };
        let games = MemoryBudget { lent_mb, peaks }.games_with(8.try_into().unwrap(), 32);
        games.map(NonZeroU32::get).map_err(|it| it.message)
    }

    #[test]
    fn games_follow_the_memory_that_the_benches_used() {
        assert_eq!(games(1000, [5, 5]), Ok(6));
        assert_eq!(games(1000, [200, 100]), Ok(3));
        assert_eq!(games(1000, [0, 0]), Ok(2));
        assert_eq!(games(200, [0, 0]), Ok(1));
        assert_eq!(games(100_000, [200, 100]), Ok(8));
        assert!(
            games(300, [200, 100])
                .unwrap_err()
                .contains("200 MB for dev")
        );
    }
}
