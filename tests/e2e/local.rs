//! Tests on one machine, with the embedded coordinator and worker.

mod bad_input;
mod builds;
mod faults;
mod files;
mod games;
mod interruptions;
mod launch;
mod match_settings;
mod order;
mod outputs;
mod peers;
mod setting_up;
pub mod toy;
mod verdicts;
