//! The state of a run after an epoch, from which it can go on as if it had not been stopped.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use elomill_arena::OutputFile;

use crate::adam::Adam;

/// The file beside a run's output: a line that names the run, the epochs done, and the optimiser.
pub struct Checkpoint {
    path: PathBuf,
    heading: String,
}

impl Checkpoint {
    /// `run` describes the data and settings. A checkpoint with another description is refused.
    pub fn beside(out: &Path, run: &str) -> Self {
        Self {
            path: Self::path_beside(out),
            heading: format!("elomill-trainer checkpoint 1: {run}\n"),
        }
    }

    pub fn path_beside(out: &Path) -> PathBuf {
        out.with_added_extension("checkpoint")
    }

    pub fn save<const WIDTH: usize>(&self, epochs: u32, adam: &Adam<WIDTH>) -> Result<()> {
        let mut bytes = [self.heading.as_bytes(), &epochs.to_le_bytes()].concat();
        for rows in [&adam.weights, &adam.means, &adam.squares] {
            bytes.extend(rows.iter().flat_map(|row| row.0).flat_map(f32::to_le_bytes));
        }
        replace(&self.path, &bytes)
    }

    /// Sets `adam` to what was saved, and returns the epochs that were done.
    pub fn load<const WIDTH: usize>(&self, adam: &mut Adam<WIDTH>) -> Result<u32> {
        let name = self.path.display();
        let bytes = fs::read(&self.path).with_context(|| format!("cannot resume from {name}"))?;
        let Some(content) = bytes.strip_prefix(self.heading.as_bytes()) else {
            bail!(
                "{name} is from a run with other data or settings; repeat those, or leave out --resume"
            );
        };
        let tables = [&mut adam.weights, &mut adam.means, &mut adam.squares];
        let count: usize = tables.iter().map(|rows| rows.len() * WIDTH).sum();
        match content.as_chunks() {
            ([epochs, numbers @ ..], []) if numbers.len() == count => {
                let places = tables.into_iter().flatten().flat_map(|row| &mut row.0);
                places
                    .zip(numbers)
                    .for_each(|(place, number)| *place = f32::from_le_bytes(*number));
                Ok(u32::from_le_bytes(*epochs))
            }
            _ => bail!("{name} is cut off or damaged; leave out --resume to start again"),
        }
    }
}

/// Writes a file so that an interruption leaves the old one whole.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    OutputFile::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}
