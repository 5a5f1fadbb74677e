//! Whether a machine can play a test, and how many games at once.

use std::{num::NonZeroU32, time::Duration};

use elomill_arena::{Limit, Side};
use elomill_model::FrozenSpec;
use elomill_proto::{Capability, Setup};

use super::WorkerRecord;

/// The least that an engine needs besides its hash table. A worker measures the real figure.
const ENGINE_OVERHEAD_MB: u64 = 64;

/// What a test needs that a machine does not have.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(super) enum UnmetNeed {
    #[error("a worker that takes the engine {0} (--only)")]
    Engine(String),
    #[error("files on the coordinator's own machine")]
    LocalFiles,
    #[error("a newer worker, which {0}")]
    Capability(Capability),
    #[error("a worker that lets builds use the network (--allow-build-network)")]
    BuildNetwork,
    #[error("{0}")]
    Requirement(String),
    #[error("{0} cores for one game")]
    Cores(NonZeroU32),
    #[error("{0} MB of memory for one game")]
    Memory(u64),
}

/// The games that fit at once. A machine that is short of memory uses fewer of its cores.
pub(super) fn games_at_once(
    spec: &FrozenSpec,
    worker: &WorkerRecord,
) -> Result<NonZeroU32, UnmetNeed> {
    let machine = &worker.machine;
    if !machine.takes(&spec.engine) {
        return Err(UnmetNeed::Engine(spec.engine.clone()));
    }
    if !machine.local && spec.uses_local_files() {
        return Err(UnmetNeed::LocalFiles);
    }
    if let Some(missing) = worker.peer.lacks(spec.needs_of_workers()) {
        return Err(UnmetNeed::Capability(missing));
    }
    if !machine.allows_build_network && spec.setup.needs_build_network() {
        return Err(UnmetNeed::BuildNetwork);
    }
    if let Some(missing) = spec.requirements.missing_on(machine) {
        let hint = missing
            .starts_with("syzygy")
            .then_some(" (--syzygy or ELOMILL_SYZYGY)");
        return Err(UnmetNeed::Requirement(missing + hint.unwrap_or_default()));
    }
    if !spec.frozen.systems.allows(&machine.platform) {
        return Err(UnmetNeed::Requirement(spec.frozen.systems.to_string()));
    }
    let cores = spec.setup.cores_per_game();
    let by_cores = NonZeroU32::new(machine.cores.get() / cores).ok_or(UnmetNeed::Cores(cores))?;

    let hash_mb = |side| u64::from(spec.setup.engines[side].hash_mb().unwrap_or(0));
    let memory_mb = hash_mb(Side::Dev) + hash_mb(Side::Base) + 2 * ENGINE_OVERHEAD_MB;
    let by_memory = u32::try_from(machine.memory_mb / memory_mb).unwrap_or(u32::MAX);
    Ok(by_cores.min(NonZeroU32::new(by_memory).ok_or(UnmetNeed::Memory(memory_mb))?))
}

/// The longest stall that a test's clocks can bear: the time margin, and a move's usual time.
pub(super) fn bearable_stall(setup: &Setup, time_scale: f64) -> Option<Duration> {
    const MOVES_AHEAD: u32 = 40;
    let slack = |side| match setup.engines[side].limit.scaled(time_scale) {
        Limit::Clock(clock) => Some((clock.base / MOVES_AHEAD).saturating_add(clock.increment)),
        Limit::MoveTime(_) => Some(Duration::ZERO),
        Limit::Nodes(_) | Limit::Depth(_) => None,
    };
    let least = Side::BOTH.into_iter().filter_map(slack).min()?;
    Some(least.saturating_add(setup.timeouts.time_margin))
}
