//! Books from text, and their openings as text.

use std::io::Write;

use elomill_arena::{Book, BookError, BookReport, Opening, Problem, Variant};
use shakmaty::EnPassantMode;
use shakmaty::fen::Fen;
use tempfile::NamedTempFile;

pub const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// A file with no extension, so that only its content tells what it is.
pub fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

pub fn read_as(variant: Variant, content: impl AsRef<[u8]>) -> Result<BookReport, BookError> {
    Book::read(file(content).path(), variant)
}

pub fn read(content: impl AsRef<[u8]>) -> Result<BookReport, BookError> {
    read_as(Variant::Standard, content)
}

#[track_caller]
pub fn book(content: impl AsRef<[u8]>) -> Book {
    read(content).unwrap().book
}

#[track_caller]
pub fn problem(content: &str) -> Problem {
    match read(content) {
        Err(BookError::Entry(_, problem)) => problem,
        other => panic!("{content:?} gave {other:?}"),
    }
}

pub fn openings(book: &Book) -> impl Iterator<Item = Opening> {
    (0..book.len()).map(|index| book.opening(0, index).unwrap())
}

pub fn fen(opening: &Opening) -> String {
    Fen::from_position(&opening.position(), EnPassantMode::Always).to_string()
}

pub fn fens(book: &Book) -> Vec<String> {
    openings(book).map(|opening| fen(&opening)).collect()
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
pub fn assert_says(error: &impl ToString, words: &str) {
    let message = error.to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

pub fn bzip2(content: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

pub fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(name, content) in members {
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, content).unwrap();
    }
    archive.into_inner().unwrap()
}
