//! The network's file. All numbers are little-endian.
//!
//! | Bytes | Content |
//! |---|---|
//! | 8 | `ELOMILLN` |
//! | 2 each | The format's version, and the number of neurons |
//! | 2, and 1 each | Since version 2, the scale, and the 32 king buckets |
//! | 2 each | The inputs' weights, the biases, and for each output layer its weights and its bias |
//! | 8 | The FNV-1a hash of all that comes before |

use std::{
    array,
    error::Error,
    fmt,
    fs::File,
    io::Read,
    ops::RangeInclusive,
    path::Path,
    sync::{Arc, LazyLock},
};

use super::{BUCKETS, INPUTS, KingBuckets, Row, USUAL_SCALE, WIDTH, Weights};

const MAGIC: &[u8] = b"ELOMILLN";
const LATEST_VERSION: u16 = 2;
/// More than a network with a bucket for every square takes.
const MAX_FILE_BYTES: usize = (size_of::<KingBuckets>() + 1) * INPUTS * size_of::<Row>();

/// The build sets this to `EVALFILE`, or else to the network in this folder.
pub(super) static BUILT_IN: &[u8] = include_bytes!(env!("ELOMILL_NETWORK"));

/// Why a file is no network for this engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NetworkError {
    /// The system's reason.
    Unreadable(String),
    /// It does not start as one.
    Foreign,
    /// It is in this other version of the format.
    Version(u16),
    /// It has this other number of neurons.
    Neurons(u16),
    /// It ends after so many bytes.
    Truncated(usize),
    /// Its content does not match its checksum, or is out of range.
    Damaged,
}

impl Weights {
    /// The network that is embedded in the binary.
    pub fn built_in() -> Result<Arc<Self>, NetworkError> {
        static READ: LazyLock<Result<Arc<Weights>, NetworkError>> =
            LazyLock::new(|| Weights::from_bytes(BUILT_IN).map(Arc::new));
        READ.clone()
    }

    /// Checks and reads a file.
    pub fn read(path: &Path) -> Result<Self, NetworkError> {
        Self::from_bytes(&read_bytes(path)?)
    }

    /// Checks and reads the content of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NetworkError> {
        Self::parse(bytes, LATEST_VERSION, 1..=WIDTH)
    }

    pub(super) fn parse(
        bytes: &[u8],
        latest_version: u16,
        widths: RangeInclusive<usize>,
    ) -> Result<Self, NetworkError> {
        let truncated = || NetworkError::Truncated(bytes.len());
        let rest = bytes.strip_prefix(MAGIC).ok_or(NetworkError::Foreign)?;
        let (&[a, b, c, d], mut rest) = rest.split_first_chunk().ok_or_else(truncated)?;
        let [version, neurons] = [[a, b], [c, d]].map(u16::from_le_bytes);
        if !(1..=latest_version).contains(&version) {
            return Err(NetworkError::Version(version));
        }
        if !widths.contains(&neurons.into()) {
            return Err(NetworkError::Neurons(neurons));
        }
        let (mut scale, mut king_buckets) = (USUAL_SCALE, KingBuckets::default());
        if version > 1 {
            let (&[low, high, buckets @ ..], after) = rest
                .split_first_chunk::<{ 2 + size_of::<KingBuckets>() }>()
                .ok_or_else(truncated)?;
            (scale, king_buckets.0, rest) = (u16::from_le_bytes([low, high]), buckets, after);
        }
        let (neurons, inputs) = (usize::from(neurons), king_buckets.count() * INPUTS);
        let count = (inputs + 1) * neurons + BUCKETS * (2 * neurons + 1);
        let (numbers, hash) = (rest.split_at_checked(count * size_of::<i16>()))
            .filter(|(_, hash)| hash.len() >= size_of::<u64>())
            .ok_or_else(truncated)?;
        let mut numbers = (numbers.as_chunks().0.iter().copied()).map(i16::from_le_bytes);
        let mut row = |length| Row::padded(numbers.by_ref().take(length));
        let mut output_biases = [0; BUCKETS];
        let weights = Self {
            neurons,
            scale,
            king_buckets,
            inputs: (0..inputs).map(|_| row(neurons)).collect(),
            biases: row(neurons),
            outputs: array::from_fn(|bucket| {
                let sides = [row(neurons), row(neurons)];
                output_biases[bucket] = row(1).0[0];
                sides
            }),
            output_biases,
        };
        let mut outputs = weights.outputs.iter().flatten().flat_map(|row| row.0);
        let is_whole = hash == checksum(&bytes[..bytes.len() - hash.len()])
            && outputs.all(|weight| i8::try_from(weight).is_ok());
        is_whole.then_some(weights).ok_or(NetworkError::Damaged)
    }

    /// The content of its file, in the oldest version that can hold it.
    #[expect(clippy::cast_possible_truncation, reason = "the neurons are few")]
    pub fn to_bytes(&self) -> Vec<u8> {
        let is_plain = self.scale == USUAL_SCALE && self.king_buckets.count() == 1;
        let version = if is_plain { 1 } else { LATEST_VERSION };
        let mut bytes = [
            MAGIC,
            &version.to_le_bytes(),
            &(self.neurons as u16).to_le_bytes(),
        ]
        .concat();
        if !is_plain {
            bytes.extend(
                self.scale
                    .to_le_bytes()
                    .into_iter()
                    .chain(self.king_buckets.0),
            );
        }
        let used = |row: &Row| row.0.into_iter().take(self.neurons);
        let hidden = self.inputs.iter().chain([&self.biases]).flat_map(used);
        let outputs = (self.outputs.iter().zip(self.output_biases))
            .flat_map(|(sides, bias)| sides.iter().flat_map(used).chain([bias]));
        bytes.extend(hidden.chain(outputs).flat_map(i16::to_le_bytes));
        bytes.extend(checksum(&bytes));
        bytes
    }
}

/// Reads a file, but no more of it than a network could be.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, NetworkError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes))
        .map_err(|error| NetworkError::Unreadable(error.to_string()))?;
    Ok(bytes)
}

pub(crate) fn checksum(bytes: &[u8]) -> [u8; 8] {
    const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const FNV_PRIME: u64 = 0x0100_0000_01b3;
    let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
    bytes.iter().fold(FNV_BASIS, step).to_le_bytes()
}

impl fmt::Display for NetworkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(reason) => write!(f, "it cannot be read: {reason}"),
            Self::Foreign => write!(f, "it is not a network that elomill-trainer wrote"),
            Self::Version(version) => write!(
                f,
                "it is in version {version} of the format, which cannot be read here"
            ),
            Self::Neurons(neurons) => write!(f, "it has {neurons} neurons, which do not fit here"),
            Self::Truncated(bytes) => {
                write!(f, "it is cut off after {bytes} of its bytes")
            }
            Self::Damaged => write!(f, "it is damaged; copy or export it again"),
        }
    }
}

impl Error for NetworkError {}
