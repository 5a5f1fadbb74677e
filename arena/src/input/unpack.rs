//! From the bytes of one file to its text, by what its first bytes show.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;

use super::InputError;
use crate::text::{detect_utf16, transcode_utf16};

/// The bytes from which an encoding or a tar archive is recognised.
const HEAD_BYTES: u64 = 1024;
const BUFFER_BYTES: usize = 64 << 10;

pub(super) fn decompress<'a>(
    mut bytes: impl BufRead + 'a,
) -> Result<Box<dyn Read + 'a>, InputError> {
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
pub(super) type Peeked<'a> = io::Chain<Cursor<Vec<u8>>, Box<dyn Read + 'a>>;

pub(super) fn peek<'a>(mut bytes: Box<dyn Read + 'a>) -> io::Result<Peeked<'a>> {
    let mut head = Vec::new();
    bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(Cursor::new(head).chain(bytes))
}

pub(super) fn head<'a>(bytes: &'a Peeked) -> &'a [u8] {
    bytes.get_ref().0.get_ref()
}

/// False for folders, the hidden files of macOS and a README.
pub(super) fn is_content(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    !name.is_empty() && !name.starts_with('.') && !name.to_lowercase().starts_with("readme")
}

/// Turns UTF-16 into UTF-8, and refuses what is not text.
pub(super) fn as_text<'a>(bytes: Peeked<'a>) -> Result<Box<dyn BufRead + 'a>, InputError> {
    let encoding = detect_utf16(head(&bytes));
    if encoding.is_none() && head(&bytes).iter().any(|&byte| byte < b'\t') {
        return Err(InputError::Binary);
    }
    let text = transcode_utf16(bytes, encoding);
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)))
}
