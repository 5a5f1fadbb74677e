//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// Writes an executable shell script.
#[cfg(unix)]
pub fn script(folder: &std::path::Path, name: &str, body: &str) -> std::path::PathBuf {
    let path = folder.join(name);
    std::fs::write(&path, format!("#!/bin/sh\n{body}\n")).unwrap();
    crate::os::make_executable(&path).unwrap();
    path
}

/// Settings under which a property test is the same on every run.
pub fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}
