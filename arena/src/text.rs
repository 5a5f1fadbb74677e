//! Text as editors save it.

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";
/// The bytes from which UTF-16 with no byte order mark is recognised.
const SAMPLE_BYTES: usize = 1024;

/// The order of the two bytes of a UTF-16 code unit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// The order of text that starts with `head`, if it is UTF-16. With no byte order mark, the
    /// sign is that most characters are ASCII, so every other byte is zero.
    pub(crate) fn detect(head: &[u8]) -> Option<Self> {
        let (units, _) = head[..head.len().min(SAMPLE_BYTES)].as_chunks::<2>();
        [Self::Little, Self::Big].into_iter().find(|order| {
            let mut units = units.iter().map(|&unit| order.unit(unit)).peekable();
            let (total, marked) = (units.len(), units.peek() == Some(&0xFEFF));
            marked || units.filter(|unit| (0x09..0x7F).contains(unit)).count() * 2 > total
        })
    }

    pub(crate) fn unit(self, bytes: [u8; 2]) -> u16 {
        match self {
            Self::Little => u16::from_le_bytes(bytes),
            Self::Big => u16::from_be_bytes(bytes),
        }
    }

    /// Decodes `bytes`, with a replacement character for whatever is broken.
    pub(crate) fn decode(self, bytes: &[u8]) -> String {
        let (units, odd) = bytes.as_chunks::<2>();
        char::decode_utf16(units.iter().map(|&unit| self.unit(unit)))
            .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
            .chain(odd.iter().map(|_| char::REPLACEMENT_CHARACTER))
            .collect()
    }
}

/// Reads UTF-8 or UTF-16, with or without a byte order mark, and anything else as Latin-1.
pub fn decode_text(mut bytes: Vec<u8>) -> String {
    if let Some(order) = ByteOrder::detect(&bytes) {
        let text = order.decode(&bytes);
        return text.trim_start_matches('\u{FEFF}').to_owned();
    }
    if bytes.starts_with(UTF8_BOM) {
        bytes.drain(..UTF8_BOM.len());
    }
    String::from_utf8(bytes).unwrap_or_else(|error| latin1(error.as_bytes()))
}

pub(crate) fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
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
    fn other_bytes_are_latin1() {
        assert_eq!(decode_text(b"R\xE9ti".to_vec()), "Réti");
        assert_eq!(decode_text(Vec::new()), "");
    }
}
