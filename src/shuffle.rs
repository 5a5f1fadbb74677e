//! Putting more records into a random order than fit in memory.
//!
//! Each record goes to one of several temporary files at random. Each file is then shuffled in
//! memory, or divided in the same way if it is too large. Every order is equally likely.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use fastrand::Rng;

/// Few enough for the lowest usual limit on open files, even three divisions deep.
const FILES: usize = 64;
const MAX_BYTES_IN_MEMORY: u64 = 32 << 20;

pub struct Shuffler {
    /// Each has records, with their lengths before them.
    files: Vec<BufWriter<File>>,
    folder: PathBuf,
    rng: Rng,
    max_bytes: u64,
}

impl Shuffler {
    /// Its files have no names, so nothing stays in `folder` however the command ends.
    pub fn new(folder: &Path, seed: u64) -> io::Result<Self> {
        let files = (0..FILES).map(|_| tempfile::tempfile_in(folder).map(BufWriter::new));
        Ok(Self {
            files: files.collect::<Result<_, _>>()?,
            folder: folder.to_owned(),
            rng: Rng::with_seed(seed),
            max_bytes: MAX_BYTES_IN_MEMORY,
        })
    }

    /// `record` is far smaller than what is shuffled in memory.
    pub fn add(&mut self, record: &[u8]) -> io::Result<()> {
        let file = &mut self.files[self.rng.usize(..FILES)];
        let length = u32::try_from(record.len()).map_err(io::Error::other)?;
        file.write_all(&length.to_le_bytes())?;
        file.write_all(record)
    }

    pub fn finish(mut self, out: &mut impl Write) -> io::Result<()> {
        for file in self.files {
            let mut file = file.into_inner()?;
            let is_small = file.stream_position()? <= self.max_bytes;
            file.rewind()?;
            if is_small {
                let (mut bytes, mut places) = (Vec::new(), Vec::new());
                for_each_record(file, |record| {
                    places.push(bytes.len()..bytes.len() + record.len());
                    bytes.write_all(record)
                })?;
                self.rng.shuffle(&mut places);
                places
                    .into_iter()
                    .try_for_each(|it| out.write_all(&bytes[it]))?;
            } else {
                let mut parts = Self::new(&self.folder, self.rng.u64(..))?;
                parts.max_bytes = self.max_bytes;
                for_each_record(file, |record| parts.add(record))?;
                parts.finish(out)?;
            }
        }
        Ok(())
    }
}

fn for_each_record(file: File, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let (mut file, mut length, mut record) = (BufReader::new(file), [0; 4], Vec::new());
    while !file.fill_buf()?.is_empty() {
        file.read_exact(&mut length)?;
        record.resize(u32::from_le_bytes(length) as usize, 0);
        file.read_exact(&mut record)?;
        take(&record)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_beyond_the_memory_come_out_once_each_and_evenly_mixed() {
        const RECORDS: u16 = 20_000;
        let folder = tempfile::tempdir().unwrap();
        let mut shuffler = Shuffler::new(folder.path(), 1).unwrap();
        // About half of the files are larger.
        shuffler.max_bytes = 6 * u64::from(RECORDS) / FILES as u64;
        for number in 0..RECORDS {
            shuffler.add(&number.to_le_bytes()).unwrap();
        }
        let mut out = Vec::new();
        shuffler.finish(&mut out).unwrap();
        let numbers = out.as_chunks().0.iter().copied().map(u16::from_le_bytes);
        let mut numbers: Vec<_> = numbers.collect();
        // In a random order, half the steps go up, with a standard deviation of 41.
        let rises = numbers.windows(2).filter(|it| it[0] < it[1]).count();
        assert!(rises.abs_diff(10_000) < 160, "{rises}");
        let stayed = numbers[..2000].iter().filter(|&&it| it < 2000).count();
        assert!(stayed.abs_diff(200) < 50, "{stayed}");
        numbers.sort_unstable();
        assert!(numbers.into_iter().eq(0..RECORDS));
    }
}
