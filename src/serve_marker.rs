//! What `elomill serve` tells the other commands on its data folder.

use std::{fs, io, path::PathBuf};

use anyhow::Context;
use elomill_server::{DataDir, WebAddress};

/// A file that is in a data folder if its latest coordinator is `elomill serve`, and not a short-lived
/// command. It holds the public URL, if there is one.
pub struct ServeMarker(PathBuf);

impl ServeMarker {
    pub fn of(dir: &DataDir) -> Self {
        Self(dir.root().join("served"))
    }

    pub fn set(&self, public_url: Option<&WebAddress>) -> anyhow::Result<()> {
        let url = public_url.map(ToString::to_string).unwrap_or_default();
        fs::write(&self.0, url).with_context(|| format!("cannot write {}", self.0.display()))
    }

    pub fn clear(&self) -> anyhow::Result<()> {
        match fs::remove_file(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            other => other.with_context(|| format!("cannot remove {}", self.0.display())),
        }
    }

    pub fn is_set(&self) -> bool {
        self.0.exists()
    }

    pub fn public_url(&self) -> Option<WebAddress> {
        fs::read_to_string(&self.0).ok()?.parse().ok()
    }
}
