//! Checking that a test's local files are still those that it was submitted with.

use std::io;

use elomill_proto::{Failure, FailureKind, Pin};
use parking_lot::Mutex;

use crate::os;

/// Each pin, with the identity that its file had when it last matched. A file is read again only
/// if that has changed, so a check usually costs one `stat` for each.
pub struct Pins(Vec<(Pin, Mutex<String>)>);

impl Pins {
    pub fn new(pins: &[Pin]) -> Self {
        Self(
            pins.iter()
                .map(|pin| (pin.clone(), Mutex::default()))
                .collect(),
        )
    }

    /// Fails with the first file that has changed.
    pub fn check(&self) -> Result<(), Failure> {
        for (pin, matched) in &self.0 {
            let problem = match matches(pin, matched) {
                Ok(true) => continue,
                Ok(false) => "has changed since the test was submitted".to_owned(),
                Err(error) => format!("can no longer be read ({error})"),
            };
            // Naming a side would make a history take that side's commit for a broken one.
            return Err(Failure {
                kind: FailureKind::Machine,
                side: None,
                message: format!(
                    "{} {problem}, so no more games are played. Put back what was there and \
                     resume the test, or start a new one",
                    pin.path.display()
                ),
            });
        }
        Ok(())
    }
}

fn matches(pin: &Pin, matched: &Mutex<String>) -> io::Result<bool> {
    // Taken before the hash, so that a write during the hashing shows at the next check.
    let identity = os::file_identity(&pin.path.metadata()?);
    let mut matched = matched.lock();
    if *matched != identity {
        if Pin::of(&pin.path)? != *pin {
            return Ok(false);
        }
        *matched = identity;
    }
    Ok(true)
}
