//! The sandbox of the real `elomill worker`, tried only on what each test has set up itself.
//!
//! Where the kernel has no Landlock these tests check that the worker refuses to start, and are
//! then skipped.

mod builds;
mod guards;
mod languages;
mod limits;
mod rig;
