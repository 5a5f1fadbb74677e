//! Tests of speed, tunes, data generation, chains, races, gauntlets, tournaments, histories and bisections.

mod chains;
mod commits;
mod datagen;
mod entrants;
mod frozen;
mod speed;
mod tournaments;
mod trainer_formats;
mod tuners;
mod tunes;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{Workspace, engine, scripted::compiled, word};

/// Short games, and wide bounds for a difference of some hundred Elo.
const QUICK: &str = "--nodes 1 --hash 1 --seed 1";

/// This repository's engine, which searches as deep as its option `Depth` says, by default `depth`.
fn script(depth: u32) -> String {
    include_str!("depth_engine.sh")
        .replace("DEFAULT_DEPTH", &depth.to_string())
        .replace("RELAY", &word(compiled(include_str!("depth_relay.rs"))))
        .replace("REAL_ENGINE", &word(engine()))
}

/// Writes such an engine to the file `name`.
fn install(workspace: &Workspace, name: &str, depth: u32) {
    let path = workspace.write(name, script(depth));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// One key of each member of a series.
fn column(series: &Value, key: &str) -> Value {
    let members = series["members"].as_array().unwrap().iter();
    members
        .map(|member| member.pointer(key).cloned().unwrap_or_default())
        .collect()
}
