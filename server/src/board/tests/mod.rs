//! The board in simulated time.

#![allow(dead_code)]

mod disk;
mod leases;
mod samples;
mod world;
