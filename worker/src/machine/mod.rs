//! Finding out what this machine has to offer.

mod syzygy;
mod tools;

use std::collections::BTreeSet;
use std::{num::NonZeroU32, thread};

use elomill_arena::Topology;
use elomill_proto::{SandboxLevel, internal::Machine, this_platform};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};
use tracing::warn;

pub use syzygy::Syzygy;
pub use tools::{RUNTIMES, ToolFinder, Toolchain, is_build_tool};

use crate::{Config, os};

/// The bytes in a megabyte, as engines count their hash tables.
pub const MEGABYTE: u64 = 1024 * 1024;
/// A `--memory` up to this was probably meant as gigabytes.
const LOW_MEMORY_MB: u64 = 128;

/// What to add to the news that a build tool is missing.
pub const TOOLS_ADVICE: &str = if cfg!(windows) {
    "; docs/platforms.md says how to install MSYS2's build tools"
} else {
    ""
};

pub fn has_c_compiler(machine: &Machine) -> bool {
    let is_compiler =
        |name: &String| name == "cc" || name.starts_with("gcc") || name.starts_with("clang");
    machine.tools.keys().any(is_compiler)
}

/// Describes this machine, with the user's settings in place of what is detected.
pub fn detect(config: &Config, tools: &ToolFinder) -> Machine {
    let found = detect_all(tools);
    let logical = thread::available_parallelism()
        .ok()
        .and_then(|it| it.try_into().ok());
    let least = config.min_cores.min(logical.unwrap_or(found.cores));
    let cores = config
        .cores
        .unwrap_or(default_cores(found.cores).max(least));
    if cores > found.cores {
        let available = found.cores;
        warn!(
            "lending {cores} cores where there are {available} physical ones: timed games may be lost on time"
        );
    }
    if let Some(mb @ ..=LOW_MEMORY_MB) = config.memory_mb {
        warn!("lending only {mb} MB, too little for most tests: --memory counts megabytes");
    }
    if let Some(mb) = config.memory_mb.filter(|&mb| mb > found.memory_mb) {
        warn!("lending {mb} MB where there are {} MB", found.memory_mb);
    }
    if !(config.local || (found.tools.contains_key("make") && has_c_compiler(&found))) {
        warn!("most engines need make and a C compiler, which are not both on PATH{TOOLS_ADVICE}");
    }
    Machine {
        name: label(config.name.clone(), &found.name),
        cores,
        memory_mb: config.memory_mb.unwrap_or(found.memory_mb),
        local: config.local,
        allows_build_network: config.allow_build_network,
        only_engines: config.only_engines.clone(),
        preferred_engines: config.preferred_engines.clone(),
        ..found
    }
}

/// Describes all of this machine that the process may use.
pub fn detect_all(tools: &ToolFinder) -> Machine {
    let wanted = RefreshKind::nothing()
        .with_cpu(CpuRefreshKind::nothing())
        .with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(wanted);
    let memory = system.total_memory();
    let memory = os::memory_limit().map_or(memory, |limit| limit.min(memory));
    let cpu = system.cpus().first().map(|cpu| cpu.brand().to_owned());
    Machine {
        name: label(System::host_name(), "worker"),
        platform: this_platform(),
        cpu: label(cpu, "unknown"),
        cpu_features: cpu_features(),
        cores: cores(),
        memory_mb: memory / MEGABYTE,
        tools: tools.detect(&[]).versions(),
        local: false,
        sandbox: SandboxLevel::None,
        allows_build_network: false,
        only_engines: Vec::new(),
        preferred_engines: Vec::new(),
    }
}

fn label(text: Option<String>, fallback: &str) -> String {
    let text = text.unwrap_or_default().replace(char::is_control, " ");
    let text = text.trim();
    if text.is_empty() { fallback } else { text }.to_owned()
}

fn cores() -> NonZeroU32 {
    let cores = Topology::detect().usable_cores();
    cores.try_into().unwrap_or(NonZeroU32::MAX)
}

/// On a larger machine one core stays free for its owner and the system, whose work would
/// otherwise delay a game.
fn default_cores(physical: NonZeroU32) -> NonZeroU32 {
    const MOST_TO_LEND_ALL: u32 = 4;
    let spare = u32::from(physical.get() > MOST_TO_LEND_ALL);
    NonZeroU32::new(physical.get() - spare).unwrap_or(physical)
}

fn cpu_features() -> BTreeSet<String> {
    let mut features = BTreeSet::new();
    macro_rules! detect {
        ($is_detected:ident: $($feature:tt)+) => {
            $(if std::arch::$is_detected!($feature) {
                features.insert($feature.to_owned());
            })+
        };
    }
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    detect!(is_x86_feature_detected:
        "sse" "sse2" "sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "lzcnt" "bmi1" "bmi2" "fma" "gfni"
        "avx" "avx2" "avxvnni" "avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl" "avx512vnni"
        "avx512vbmi" "avx512vbmi2" "avx512vpopcntdq"
    );
    #[cfg(target_arch = "aarch64")]
    detect!(is_aarch64_feature_detected: "neon" "dotprod" "i8mm" "sve" "sve2");
    features
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_core_is_left_free_above_four() {
        let lent = |cores: u32| super::default_cores(cores.try_into().unwrap()).get();
        assert_eq!([1, 4, 5, 16].map(lent), [1, 4, 4, 15]);
    }
}
