//! Whether this machine is fit to build engines and to play timed games.

use std::time::{Duration, Instant};
use std::{fs, path::Path};

use elomill_arena::{Finding, Grade, Timeouts};
use elomill_proto::internal::Machine;
use tokio_util::sync::CancellationToken;

use crate::machine::{self, ToolFinder};
use crate::sandbox::Sandbox;
use crate::{SandboxSettings, WorkerError, instance_folder::InstanceFolder};
use elomill_arena::in_parallel;

/// Each tool, and the engines that need it.
const TOOLS: [(&str, &str); 4] = [
    ("make", "a Makefile"),
    ("cc", "C or Rust"),
    ("c++", "C++"),
    ("cargo", "Rust"),
];
/// About one move at a short time control.
const WINDOW: Duration = Duration::from_millis(50);
const WINDOWS: usize = 40;
/// The standard deviation of speed, as a share of its mean, above which a machine is too noisy.
const MAX_SPREAD: f64 = 0.1;

/// Checks the tools, the sandbox and the steadiness of the cores, for a worker that would keep
/// its files in `data`. It takes a few seconds, and needs `main` to call
/// [`run_as_launcher`](crate::run_as_launcher).
pub fn check_machine(data: &Path) -> Result<Vec<Finding>, WorkerError> {
    fs::create_dir_all(data).map_err(WorkerError::data(data))?;
    let data = dunce::canonicalize(data).map_err(WorkerError::data(data))?;
    let machine = machine::detect_all(&ToolFinder::new(&data, CancellationToken::new()));
    let Machine {
        cpu,
        cores,
        memory_mb,
        ..
    } = &machine;
    let summary = format!("{cpu}, {cores} cores, {memory_mb} MB");
    let mut findings = vec![Finding::of("machine", Grade::Ok, Ok(summary))];
    findings.extend(TOOLS.map(|(tool, users)| {
        let advice = if tool == "make" {
            machine::TOOLS_ADVICE
        } else {
            ""
        };
        let missing = || format!("it is not on PATH, and an engine with {users} needs it{advice}");
        Finding::of(
            tool,
            Grade::Warning,
            machine.tools.get(tool).cloned().ok_or_else(missing),
        )
    }));
    let samples = in_parallel(0..cores.get(), |_| [(); WINDOWS].map(|()| spin()));
    findings.push(Finding::of(
        "timing",
        Grade::Warning,
        judge(samples.as_flattened()),
    ));
    let sandbox = sandbox_level(machine, &data).map_err(|error| error.to_string());
    findings.push(Finding::of("sandbox", Grade::Warning, sandbox));
    Ok(findings)
}

fn sandbox_level(mut machine: Machine, data: &Path) -> Result<String, WorkerError> {
    let folder = InstanceFolder::lock(data).map_err(WorkerError::data(data))?;
    let settings = SandboxSettings::default();
    Sandbox::open(&settings, &mut machine, data, &folder.engine_folders())?;
    Ok(machine.sandbox.to_string())
}

/// What one core got done in one [`WINDOW`].
#[derive(Clone, Copy)]
struct SpeedSample {
    rounds: u32,
    longest_pause: Duration,
}

fn spin() -> SpeedSample {
    let mut sample = SpeedSample {
        rounds: 0,
        longest_pause: Duration::ZERO,
    };
    let (start, mut last) = (Instant::now(), Duration::ZERO);
    while last < WINDOW {
        let now = start.elapsed();
        sample.longest_pause = sample.longest_pause.max(now.saturating_sub(last));
        (sample.rounds, last) = (sample.rounds + 1, now);
    }
    sample
}

fn judge(samples: &[SpeedSample]) -> Result<String, String> {
    let speeds = || samples.iter().map(|sample| f64::from(sample.rounds));
    let count = samples.len() as f64;
    let mean = speeds().sum::<f64>() / count;
    let variance = speeds().map(|speed| (speed - mean).powi(2)).sum::<f64>() / count;
    let spread = variance.sqrt() / mean;
    let pause = samples
        .iter()
        .map(|sample| sample.longest_pause)
        .max()
        .unwrap_or_default();
    let figures = format!(
        "with all cores busy, speed varies by {:.1}% and the longest pause is {pause:.1?}",
        100.0 * spread
    );
    if spread <= MAX_SPREAD && pause <= Timeouts::default().time_margin / 2 {
        return Ok(figures);
    }
    Err(format!(
        "{figures}; close other programs, lower --concurrency, or test at fixed nodes"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uneven_speed_and_long_pauses_are_both_noise() {
        let verdict = |rounds: [u32; 2], pause_ms| {
            let longest_pause = Duration::from_millis(pause_ms);
            judge(&rounds.map(|rounds| SpeedSample {
                rounds,
                longest_pause,
            }))
        };
        assert!(verdict([95, 105], 4).unwrap().contains("varies by 5.0%"));
        assert!(
            verdict([80, 120], 4)
                .unwrap_err()
                .contains("varies by 20.0%")
        );
        assert!(verdict([100, 100], 80).unwrap_err().contains("80.0ms"));
    }
}
