//! Windows. `unix/` has modules of the same names, with the same items.

#![allow(unsafe_code, reason = "these system calls have no safe wrapper")]

pub mod files;
pub mod group;
pub mod pipes;
pub mod processors;

mod call;
#[cfg(test)]
mod tests;
