//! A real worker and real engine processes against a scripted coordinator, over gRPC on loopback.

// Its engines are shell scripts. `tests/platforms/` tries the same paths on Windows.
#![cfg(unix)]

mod coordinator;
mod ending;
mod playing;
mod reporting;
mod rig;
