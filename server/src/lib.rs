//! Elomill's coordinator: tests, scheduling, leases and storage.
