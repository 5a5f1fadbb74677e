//! The `elomill` command.

fn main() {}
