//! The weights of a graph, and their file. All numbers are little-endian.
//!
//! | Bytes | Content |
//! |---|---|
//! | 8 | `ELOMILLP` |
//! | 2 | The format's version |
//! | 2 each | The weights, row by row, in 4096ths |
//! | 8 | The FNV-1a hash of all that comes before |

use super::graph::{Vector, WIDTH};
use crate::eval::nnue::checksum;

const MAGIC: &[u8] = b"ELOMILLP";
const VERSION: [u8; 2] = 1_u16.to_le_bytes();
const ONE: f32 = 4096.0;

pub struct Weights {
    pub rows: Vec<Vector>,
}

impl Weights {
    /// No weight in a file is larger.
    pub const LIMIT: f32 = i16::MAX as f32 / ONE;

    /// Checks and reads the file of a network that has so many `rows`.
    pub fn from_bytes(bytes: &[u8], rows: usize) -> Result<Self, &'static str> {
        let rest = (bytes.strip_prefix(MAGIC)).ok_or("it is not from `elomill-trainer policy`")?;
        let (weights, _) = (rest.split_last_chunk())
            .filter(|&(_, hash)| *hash == checksum(&bytes[..bytes.len() - hash.len()]))
            .ok_or("it is cut off or damaged; copy it again")?;
        let weights = (weights.strip_prefix(&VERSION))
            .filter(|weights| weights.len() == rows * WIDTH * size_of::<i16>())
            .ok_or("it is for another network")?;
        let (rows, _) = weights.as_chunks().0.as_chunks::<WIDTH>();
        let weight = |bytes| f32::from(i16::from_le_bytes(bytes)) / ONE;
        let rows = rows.iter().map(|row| Vector(row.map(weight))).collect();
        Ok(Self { rows })
    }

    /// The content of its file.
    #[expect(
        clippy::cast_possible_truncation,
        reason = "weights are within `LIMIT`"
    )]
    pub fn to_bytes(&self) -> Vec<u8> {
        let weights = self.rows.iter().flat_map(|row| row.0);
        let mut bytes = [MAGIC, &VERSION].concat();
        bytes.extend(weights.flat_map(|weight| ((weight * ONE).round() as i16).to_le_bytes()));
        bytes.extend(checksum(&bytes));
        bytes
    }
}
