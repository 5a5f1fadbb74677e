//! Checking that a test's local and cached files are still those that it was submitted with.

use std::{io, sync::Arc};

use elomill_proto::{Failure, Pin};
use parking_lot::Mutex;

use super::tree::Tree;
use crate::{failure, os};

/// The files that must not change during a test.
pub struct Pins {
    /// Each pin, with the identity that its file had when it last matched. A file is read again
    /// only if that has changed, so a check usually costs one `stat` for each.
    local: Vec<(Pin, Mutex<String>)>,
    cached: Vec<Arc<Tree>>,
}

impl Pins {
    pub fn new(pins: &[Pin]) -> Self {
        let local = pins.iter().map(|pin| (pin.clone(), Mutex::default()));
        Self {
            local: local.collect(),
            cached: Vec::new(),
        }
    }

    /// Adds entries of the cache.
    pub fn watch(&mut self, entries: impl Iterator<Item = Arc<Tree>>) {
        self.cached.extend(entries);
        self.cached.sort_by(|a, b| a.root().cmp(b.root()));
        self.cached.dedup_by(|a, b| a.root() == b.root());
    }

    /// Fails with the first file that has changed.
    pub fn check(&self) -> Result<(), Failure> {
        for (pin, matched) in &self.local {
            let problem = match matches(pin, matched) {
                Ok(true) => continue,
                Ok(false) => "has changed since the test was submitted".to_owned(),
                Err(error) => format!("can no longer be read ({error})"),
            };
            return Err(changed_file(format!(
                "{} {problem}, so no more games are played. Put back what was there and \
                 resume the test, or start a new one",
                pin.path.display()
            )));
        }
        let unreadable = |error| failure::machine("read an engine's files", error);
        for files in &self.cached {
            if let Some(name) = files.changed().map_err(unreadable)? {
                return Err(changed_file(format!(
                    "an engine's file `{}` was changed during the test, so no more games are \
                     played. An engine may add files to its folder, but must not write to those \
                     of its source or its build",
                    name.display()
                )));
            }
        }
        Ok(())
    }
}

/// It names no side, because a history would then take that side's commit for a broken one.
fn changed_file(message: String) -> Failure {
    crate::failure::unfit(message)
}

fn matches(pin: &Pin, matched: &Mutex<String>) -> io::Result<bool> {
    // Taken before the hash, so that a write during the hashing shows at the next check.
    let identity = os::file_identity(&pin.path)?;
    let mut matched = matched.lock();
    if *matched != identity {
        if Pin::of(&pin.path)? != *pin {
            return Ok(false);
        }
        *matched = identity;
    }
    Ok(true)
}
