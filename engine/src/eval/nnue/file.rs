//! The network's file. All numbers are little-endian.
//!
//! | Bytes | Content |
//! |---|---|
//! | 8 | `ELOMILLN` |
//! | 2 each | The format's version, and the number of neurons |
//! | 2 each | The inputs' weights, the biases, and for each bucket its weights and its bias |
//! | 8 | The FNV-1a hash of all that comes before |

use std::{
    array,
    error::Error,
    fmt,
    fs::File,
    io::Read,
    path::Path,
    sync::{Arc, LazyLock},
};

use super::{BUCKETS, HIDDEN, INPUTS, Network, Neurons, Output};

const MAGIC: &[u8] = b"ELOMILLN";
const VERSION: u16 = 1;
const NUMBERS: usize = (INPUTS + 1) * HIDDEN + BUCKETS * (2 * HIDDEN + 1);
const FILE_BYTES: usize = MAGIC.len() + (2 + NUMBERS) * size_of::<i16>() + size_of::<u64>();

/// The build sets this to `EVALFILE`, or else to the network in this folder.
static BUILT_IN: &[u8] = include_bytes!(env!("ELOMILL_NETWORK"));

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

impl Network {
    /// The one that is embedded in the binary.
    pub fn built_in() -> Result<Arc<Self>, NetworkError> {
        static READ: LazyLock<Result<Arc<Network>, NetworkError>> =
            LazyLock::new(|| Network::from_bytes(BUILT_IN).map(Arc::new));
        READ.clone()
    }

    /// Reads a file, but no more of it than a network could be.
    pub fn read(path: &Path) -> Result<Self, NetworkError> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| NetworkError::Unreadable(error.to_string()))?;
        Self::from_bytes(&bytes)
    }

    /// Checks and reads the content of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NetworkError> {
        let (words, _) = bytes
            .strip_prefix(MAGIC)
            .ok_or(NetworkError::Foreign)?
            .as_chunks();
        let mut words = words.iter().copied().map(u16::from_le_bytes);
        match (words.next(), words.next()) {
            (Some(version), _) if version != VERSION => return Err(NetworkError::Version(version)),
            (_, Some(neurons)) if usize::from(neurons) != HIDDEN => {
                return Err(NetworkError::Neurons(neurons));
            }
            _ if bytes.len() < FILE_BYTES => return Err(NetworkError::Truncated(bytes.len())),
            _ => {}
        }
        let (content, hash) = bytes.split_at(FILE_BYTES - size_of::<u64>());
        let network = Self::from_numbers(|| words.next().unwrap_or_default().cast_signed());
        let outputs = network.outputs.iter().flat_map(|output| &output.weights);
        let is_in_range = outputs
            .flat_map(|row| row.0)
            .all(|weight| i8::try_from(weight).is_ok());
        let is_whole = hash == checksum(content) && is_in_range;
        is_whole.then_some(network).ok_or(NetworkError::Damaged)
    }

    /// The content of its file.
    #[expect(clippy::cast_possible_truncation, reason = "the neurons are few")]
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut numbers = vec![VERSION.cast_signed(), (HIDDEN as u16).cast_signed()];
        numbers.extend(
            self.inputs
                .iter()
                .chain([&self.biases])
                .flat_map(|row| row.0),
        );
        for Output { weights, bias } in &self.outputs {
            numbers.extend(weights.iter().flat_map(|row| row.0).chain([*bias]));
        }
        let mut bytes = MAGIC.to_vec();
        bytes.extend(numbers.into_iter().flat_map(i16::to_le_bytes));
        bytes.extend(checksum(&bytes));
        bytes
    }

    /// Takes the numbers in the order of the file.
    fn from_numbers(mut next: impl FnMut() -> i16) -> Self {
        let row = |next: &mut dyn FnMut() -> i16| Neurons(array::from_fn(|_| next()));
        Self {
            inputs: Box::new(array::from_fn(|_| row(&mut next))),
            biases: row(&mut next),
            outputs: array::from_fn(|_| Output {
                weights: array::from_fn(|_| row(&mut next)),
                bias: next(),
            }),
        }
    }
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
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
            Self::Version(version) => {
                write!(
                    f,
                    "it is in version {version} of the format, and this engine reads {VERSION}"
                )
            }
            Self::Neurons(neurons) => {
                write!(f, "it has {neurons} neurons, and this engine has {HIDDEN}")
            }
            Self::Truncated(bytes) => {
                write!(f, "it is cut off after {bytes} of {FILE_BYTES} bytes")
            }
            Self::Damaged => write!(f, "it is damaged; copy or export it again"),
        }
    }
}

impl Error for NetworkError {}
