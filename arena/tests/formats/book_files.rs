//! Books as they are saved, packed and published.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use elomill_arena::{Book, BookError, Variant};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::support::{START, assert_says, book, bzip2, file, gzip, read, tar};

const EPD: &str = "4k3/8/8/8/8/8/8/R3K3 w Q -\n4k3/8/8/8/3pP3/8/8/4K3 b - e3\n";
const PGN: &str = "[White \"Réti\"]\n\n1. Nf3 d5 *\n\n[White \"?\"]\n\n1. e4\ne5 *\n";

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, content) in members {
        archive
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn zstd(content: &[u8]) -> Vec<u8> {
    zstd::encode_all(content, 1).unwrap()
}

fn ways_to_save(text: &str) -> Vec<Vec<u8>> {
    let layouts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \t\n  "),
        text.trim_end().to_owned(),
        format!("\u{FEFF}{text}\u{1A}"),
        format!("\n# a/b/c/d\n; two\n// three\n{text}\n\n# 𝄞\n"),
    ];
    let encodings = layouts.iter().flat_map(|text| {
        let utf16 = [u16::to_le_bytes, u16::to_be_bytes]
            .map(|to_bytes| text.encode_utf16().flat_map(to_bytes).collect());
        utf16.into_iter().chain([text.clone().into_bytes()])
    });
    encodings.collect()
}

#[test]
fn every_way_to_save_and_pack_gives_the_same_book() {
    for text in [EPD, PGN] {
        let clean = book(text);
        assert_eq!(clean.len(), 2);
        for saved in ways_to_save(text) {
            let (head, tail) = saved.split_at(9);
            for packed in [
                [gzip(head), gzip(tail)].concat(),
                [zstd(head), zstd(tail)].concat(),
                [bzip2(head), bzip2(tail)].concat(),
                gzip(&tar(&[("README", b"Hi"), ("a/book", &saved)])),
                zip(&[("book", &saved)]),
                zip(&[
                    ("README", b"Hi"),
                    ("__MACOSX/._A.EPD", b"\0"),
                    ("a/A.EPD", &saved),
                ]),
                saved.clone(),
            ] {
                assert_eq!(book(packed), clean, "{saved:?}");
            }
        }
    }
}

#[test]
fn an_unusable_file_says_why() {
    let polyglot_entry = b"\x46\x3B\x96\x18\x16\x91\xFC\x9C\x03\x1C\x00\x01\x00\x00\x00\x00";
    let cut_short = |bytes: Vec<u8>| bytes[..bytes.len() - 6].to_vec();
    for (content, words) in [
        (Vec::new(), "is empty"),
        ("\u{FEFF}\r\n# nothing yet\n".into(), "is empty"),
        ("{only a comment}".into(), "is empty"),
        (gzip(b""), "is empty"),
        (polyglot_entry.repeat(9), "Polyglot"),
        (zip(&[("book.bin", polyglot_entry)]), "Polyglot"),
        (zip(&[("a.epd", b""), ("b.pgn", b"")]), "holds 2 files"),
        (zip(&[]), "holds 0 files"),
        (b"\xFD7zXZ\0".to_vec(), "xz"),
        (cut_short(gzip(EPD.as_bytes())), "cannot be unpacked"),
        (cut_short(zstd(EPD.as_bytes())), "cannot be unpacked"),
        (
            cut_short(zip(&[("a.epd", EPD.as_bytes())])),
            "cannot be unpacked",
        ),
    ] {
        assert_says(&read(content).unwrap_err(), words);
    }
    let missing = Book::read(Path::new("no/such.epd"), Variant::Standard);
    assert_says(&missing.unwrap_err(), "no/such.epd");
}

#[test]
fn limits_refuse_huge_input() {
    let long_line = format!("{START}\n{}", "x".repeat(2 << 20));
    assert_says(
        &read(long_line).unwrap_err(),
        "line 2 is longer than the limit of 1 MiB",
    );

    let bomb = zstd(format!("#{}\n", "x".repeat(1 << 16)).as_bytes()).repeat(100_000);
    assert_says(&read(bomb).unwrap_err(), "250 times its size");

    let sparse = file(START);
    sparse.as_file().set_len(3 << 30).unwrap();
    let error = Book::read(sparse.path(), Variant::Standard).unwrap_err();
    assert_says(&error, "limit of 2048 MiB");
}

#[test]
#[ignore = "needs the public books in ELOMILL_TEST_DATA"]
fn published_books_open_as_they_are() {
    let data = PathBuf::from(std::env::var_os("ELOMILL_TEST_DATA").unwrap());
    let read = |name, variant| Book::read(&data.join(format!("books/{name}.zip")), variant);
    for (name, variant, entries) in [
        ("2moves_v2.pgn", Variant::Standard, 12_092),
        ("8moves_v3.pgn", Variant::Standard, 34_700),
        ("8mvs_big_+80_+109.epd", Variant::Standard, 25_857),
        ("hybrid_book_beta.epd", Variant::Standard, 28_054),
        ("FRC_openings.epd", Variant::Chess960, 960),
        ("UHO_4060_v4.epd", Variant::Standard, 241_670),
    ] {
        let report = read(name, variant).unwrap();
        assert_eq!(report.book.len() + report.repeats.count, entries, "{name}");
    }
    let as_standard = read("FRC_openings.epd", Variant::Standard);
    assert!(matches!(as_standard, Err(BookError::Entry(..))));
}
