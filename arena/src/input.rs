//! Text files as they are published and saved: compressed or not, in any common encoding.

mod budget;
mod lines;
mod members;
mod utf16;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

use crate::text::ByteOrder;
use budget::{Budget, MAX_EXPANSION};
pub(crate) use lines::Lines;
use members::Members;
use utf16::Utf16Reader;

/// The bytes from which an encoding or a tar archive is recognised.
const HEAD_BYTES: u64 = 1024;
const TAR_SIGN_OFFSET: usize = 257;
const BUFFER_BYTES: usize = 64 << 10;
const TEXT_EXTENSIONS: [&str; 3] = ["epd", "fen", "pgn"];

/// Why a file cannot be read as text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// The file is missing or unreadable.
    #[error("{0}")]
    Io(io::Error),
    /// The archive is damaged, cut short or of an unusual kind.
    #[error("the archive cannot be unpacked ({0}); fetch or pack it again")]
    Archive(io::Error),
    /// The file is compressed in a way that is not supported.
    #[error("it is compressed with {0}; unpack it, or use zip, gzip, bzip2 or zstd")]
    Compression(&'static str),
    /// A zip archive does not hold exactly one file to read.
    #[error("the archive holds {0} files to choose from; unpack it and name one")]
    Members(usize),
    /// The file is not text.
    #[error("it is binary, like a Polyglot .bin book; only EPD, FEN and PGN text can be read")]
    Binary,
    /// A line is too long.
    #[error("line {0} is longer than the limit of {limit} MiB; is this EPD or PGN text?",
        limit = lines::MAX_LINE_BYTES >> 20)]
    LongLine(u64),
    /// The text is too large.
    #[error("its text is larger than the limit of {} MiB; use a part of it", .0 >> 20)]
    TooLarge(u64),
    /// The archive unpacks to far more than real text does.
    #[error(
        "it unpacks to more than the limit of {MAX_EXPANSION} times its size; if that is right, unpack it first"
    )]
    Expansion,
}

impl From<io::Error> for InputError {
    fn from(error: io::Error) -> Self {
        match error.raw_os_error() {
            Some(_) => Self::Io(error),
            None => Self::Archive(error),
        }
    }
}

/// Opens `path`, whatever its name says, and hands its lines to `read`.
pub(crate) fn read_lines<T>(
    path: &Path,
    max_bytes: u64,
    read: impl FnOnce(Lines<'_>) -> T,
) -> Result<T, InputError> {
    let file = File::open(path)?;
    let budget = Budget::new(&file, max_bytes)?;
    let mut file = BufReader::new(file);
    let (mut zip, mut tar);
    let bytes = if let [b'P', b'K', 3 | 5, 4 | 6, ..] = file.fill_buf()? {
        zip = ZipArchive::new(file).map_err(io::Error::from)?;
        let name = only_member(zip.file_names())?;
        Box::new(zip.by_name(&name).map_err(io::Error::from)?)
    } else {
        decompress(file)?
    };
    let bytes = peek(bytes)?;
    let text = if (head(&bytes).get(TAR_SIGN_OFFSET..)).is_some_and(is_tar_sign) {
        tar = tar::Archive::new(bytes);
        Box::new(BufReader::new(Members::new(tar.entries()?)))
    } else {
        decode(bytes)?
    };
    Ok(read(Lines::new(text, budget)))
}

fn is_tar_sign(bytes: &[u8]) -> bool {
    bytes.starts_with(b"ustar\0") || bytes.starts_with(b"ustar  \0")
}

fn decompress<'a>(mut bytes: impl BufRead + 'a) -> Result<Box<dyn Read + 'a>, InputError> {
    Ok(match bytes.fill_buf()? {
        [0x1F, 0x8B, ..] => Box::new(MultiGzDecoder::new(bytes)),
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            Box::new(zstd::Decoder::with_buffer(bytes)?)
        }
        [b'B', b'Z', b'h', ..] => Box::new(MultiBzDecoder::new(bytes)),
        [0xFD, b'7', b'z', b'X', b'Z', ..] => return Err(InputError::Compression("xz")),
        [b'7', b'z', 0xBC, 0xAF, ..] => return Err(InputError::Compression("7-Zip")),
        _ => Box::new(bytes),
    })
}

/// Bytes whose head has been read ahead, and will be read again.
type Peeked<'a> = io::Chain<Cursor<Vec<u8>>, Box<dyn Read + 'a>>;

fn peek<'a>(mut bytes: Box<dyn Read + 'a>) -> io::Result<Peeked<'a>> {
    let mut head = Vec::new();
    bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(Cursor::new(head).chain(bytes))
}

fn head<'a>(bytes: &'a Peeked) -> &'a [u8] {
    bytes.get_ref().0.get_ref()
}

/// Picks the file to read in a zip archive.
fn only_member<'a>(names: impl Iterator<Item = &'a str>) -> Result<String, InputError> {
    let mut files: Vec<_> = names.filter(|name| is_content(name)).collect();
    if files.iter().any(|name| has_text_extension(name)) {
        files.retain(|name| has_text_extension(name));
    }
    match files[..] {
        [name] => Ok(name.to_owned()),
        _ => Err(InputError::Members(files.len())),
    }
}

/// False for folders, the hidden files of macOS and a README.
fn is_content(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    !name.is_empty() && !name.starts_with('.') && !name.to_lowercase().starts_with("readme")
}

fn has_text_extension(name: &str) -> bool {
    let extension = Path::new(name).extension().unwrap_or_default();
    (TEXT_EXTENSIONS.iter()).any(|known| extension.eq_ignore_ascii_case(known))
}

/// Turns UTF-16 into UTF-8, and refuses what is not text.
fn decode<'a>(bytes: Peeked<'a>) -> Result<Box<dyn BufRead + 'a>, InputError> {
    let order = ByteOrder::detect(head(&bytes));
    if order.is_none() && head(&bytes).iter().any(|&byte| byte < b'\t') {
        return Err(InputError::Binary);
    }
    Ok(match order {
        Some(order) => Box::new(BufReader::new(Utf16Reader::new(bytes, order))),
        None => Box::new(BufReader::with_capacity(BUFFER_BYTES, bytes)),
    })
}
