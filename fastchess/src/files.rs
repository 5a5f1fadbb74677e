//! The files that get each game: PGN, and final positions.

use std::fs::{self, File};
use std::io::Write;

use anyhow::{Context, Result};
use shakmaty::Position;

use crate::board::fen;
use crate::console::{Console, open};
use crate::record::Record;
use crate::settings::Settings;

pub struct Files<'a> {
    settings: &'a Settings,
    pgn: Option<File>,
    epd: Option<File>,
    /// Of the whole PGN file.
    checksum: crc32fast::Hasher,
}

impl<'a> Files<'a> {
    /// A tournament that `resumes` keeps the games that it has written.
    pub fn open(settings: &'a Settings, resumes: bool) -> Result<Self> {
        let Settings { pgn, epd, .. } = settings;
        let mut files = Self {
            settings,
            pgn: open(&pgn.file, pgn.append_file || resumes)?,
            epd: open(&epd.file, epd.append_file || resumes)?,
            checksum: crc32fast::Hasher::new(),
        };
        if pgn.crc && fs::metadata(&pgn.file).is_ok_and(|file| file.is_file()) {
            let earlier =
                fs::read(&pgn.file).with_context(|| format!("cannot read {}", pgn.file))?;
            files.checksum.update(&earlier);
        }
        Ok(files)
    }

    pub fn add(&mut self, record: &Record, pgn: Option<String>, console: &Console) -> Result<()> {
        let write = |file: &mut File, name: &str, text: &str| {
            file.write_all(text.as_bytes())
                .with_context(|| format!("cannot write to {name}"))
        };
        if let (Some(file), Some(text)) = (&mut self.pgn, pgn) {
            let name = &self.settings.pgn.file;
            write(file, name, &text)?;
            if self.settings.pgn.crc {
                self.checksum.update(text.as_bytes());
                console.say(format_args!(
                    "File {name} has CRC32: {:#x}",
                    self.checksum.clone().finalize()
                ));
            }
        }
        if let Some(file) = &mut self.epd {
            let end = record.board.position();
            let fen = fen(end, self.settings.variant.into());
            let fields: Vec<_> = fen.split(' ').take(4).collect();
            let line = format!(
                "{} hmvc {}; fmvn {};\n",
                fields.join(" "),
                end.halfmoves(),
                end.fullmoves()
            );
            write(file, &self.settings.epd.file, &line)?;
        }
        Ok(())
    }
}
