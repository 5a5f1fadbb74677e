//! Packs a book file as the built-in book is stored: `pack_book BOOK.epd assets/standard.book.zst`.

use std::env;
use std::error::Error;
use std::path::PathBuf;

use elomill_arena::{Book, OutputFile, Variant};

const COMPRESSION_LEVEL: i32 = 19;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [source, target] = &paths[..] else {
        return Err("usage: pack_book BOOK OUT".into());
    };
    let book = Book::read(source, Variant::Standard)?.book;
    OutputFile::write(
        target,
        zstd::encode_all(book.as_bytes(), COMPRESSION_LEVEL)?,
    )?;
    println!("packed {} openings", book.len());
    Ok(())
}
