//! The one place where the bytes of a user's file become text: UTF-8, UTF-16 or Latin-1.
//!
//! A file passes through [`transcode_utf16`], which streams, and then through [`decode`], whole or
//! a line at a time.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, mem::decode_latin1};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The bytes from which UTF-16 with no byte order mark is recognised.
const SAMPLE_BYTES: usize = 1024;

/// Reads UTF-8, less any byte order mark, and anything else as Latin-1.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    str::from_utf8(bytes).map_or_else(|_| decode_latin1(bytes), Cow::from)
}

/// Reads UTF-8 or UTF-16, with or without a byte order mark, and anything else as Latin-1.
pub fn decode_text(bytes: Vec<u8>) -> String {
    let (encoding, mut transcoded) = (detect_utf16(&bytes), Vec::new());
    // Reading from memory cannot fail.
    _ = transcode_utf16(Cursor::new(bytes), encoding).read_to_end(&mut transcoded);
    decode(&transcoded).into_owned()
}

/// Turns `encoding` into UTF-8. With `None`, the bytes pass through unchanged.
pub(crate) fn transcode_utf16(bytes: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(encoding).bom_sniffing(false).build(bytes)
}

/// The encoding of text that starts with `head`, if it is UTF-16. `encoding_rs` knows that only by
/// a byte order mark, so text that has none is known by most of its code units being ASCII.
pub(crate) fn detect_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let (units, _) = head[..head.len().min(SAMPLE_BYTES)].as_chunks::<2>();
    let fits = |read: fn([u8; 2]) -> u16| {
        let ascii = (units.iter()).filter(|&&unit| (0x09..0x7F).contains(&read(unit)));
        units.first().copied().map(read) == Some(0xFEFF) || ascii.count() * 2 > units.len()
    };
    (fits(u16::from_le_bytes).then_some(UTF_16LE)).or(fits(u16::from_be_bytes).then_some(UTF_16BE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "name = \"Réti ♞ 𝄞\"\r\n";
        for saved in [text.to_owned(), format!("\u{FEFF}{text}")] {
            for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes = saved.encode_utf16().flat_map(to_bytes).collect();
                assert_eq!(decode_text(bytes), text);
            }
            assert_eq!(decode_text(saved.into_bytes()), text);
        }
    }

    #[test]
    fn a_surrogate_pair_survives_at_any_offset_of_a_long_text() {
        let text = format!("{}{}", "a".repeat(SAMPLE_BYTES), "b𝄞".repeat(20_000));
        let bytes = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode_text(bytes), text);
    }

    #[test]
    fn broken_utf16_is_replaced() {
        let lone_surrogate_and_odd_byte = b"\xFF\xFEa\0\0\xD8b\0c".to_vec();
        assert_eq!(
            decode_text(lone_surrogate_and_odd_byte),
            "a\u{FFFD}b\u{FFFD}"
        );
    }

    #[test]
    fn other_bytes_are_latin1() {
        assert_eq!(decode_text(b"R\xE9ti".to_vec()), "Réti");
        assert_eq!(decode_text(Vec::new()), "");
    }
}
