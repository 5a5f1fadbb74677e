//! A coordinator and its workers as separate processes, with things going wrong between them.

mod audits;
mod disturbed;
pub mod fixture;
mod machines;
mod nginx;
mod operations;
mod protocol;
mod proxy;
mod puppet;
mod storage;
mod warnings;
mod workers;
