//! Text files as they are published and saved: compressed or not, in any common encoding.

mod error;
mod lines;
mod members;
mod size_limit;
mod unpack;

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use zip::ZipArchive;

pub use error::InputError;
pub(crate) use lines::Lines;
use members::Members;
use size_limit::SizeLimit;
use unpack::{as_text, decompress, head, is_content, peek};

const TAR_MAGIC_OFFSET: usize = 257;
const TEXT_EXTENSIONS: [&str; 3] = ["epd", "fen", "pgn"];

/// Opens `path`, whatever its name says, and hands its lines to `read`.
pub(crate) fn read_lines<T>(
    path: &Path,
    max_bytes: u64,
    read: impl FnOnce(Lines<'_>) -> T,
) -> Result<T, InputError> {
    let file = File::open(path)?;
    let size_limit = SizeLimit::new(&file, max_bytes)?;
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
    let text = if (head(&bytes).get(TAR_MAGIC_OFFSET..)).is_some_and(is_tar_magic) {
        tar = tar::Archive::new(bytes);
        Box::new(BufReader::new(Members::new(tar.entries()?)))
    } else {
        as_text(bytes)?
    };
    Ok(read(Lines::new(text, size_limit)))
}

/// The text of a file as [`read_lines`] finds it, with each line break as a line feed.
pub fn unpacked_text(path: &Path, max_bytes: u64) -> Result<String, InputError> {
    read_lines(path, max_bytes, |mut lines| {
        let mut text = String::new();
        while let Some(line) = lines.next_line()? {
            text += &line.text.replace('\r', "\n");
        }
        Ok(text)
    })?
}

fn is_tar_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(b"ustar\0") || bytes.starts_with(b"ustar  \0")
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

fn has_text_extension(name: &str) -> bool {
    let extension = Path::new(name).extension().unwrap_or_default();
    (TEXT_EXTENSIONS.iter()).any(|known| extension.eq_ignore_ascii_case(known))
}
