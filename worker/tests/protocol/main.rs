//! A real worker and real engine processes against a scripted coordinator, over gRPC on loopback.

mod coordinator;
mod ending;
mod playing;
mod reporting;
mod rig;
