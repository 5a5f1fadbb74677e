//! Submitting tests, from real files and git repositories.

// Its engines are shell scripts. `tests/platforms/` tries the same paths on Windows.
#![cfg(unix)]

mod builds;
mod executables;
mod files;
mod fixture;
mod frozen;
mod goals;
mod imports;
mod properties;
mod recipes;
mod settings;
mod sources;
mod submodules;
mod table;
