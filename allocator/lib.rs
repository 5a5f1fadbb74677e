//! The allocator of the `elomill` command. Every allocation passes through code of the crate that
//! names it, so that is this optimised one. A library must not name one, since its user may.

/// With thousands of connections, the system's allocator took a sixth of a coordinator's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
