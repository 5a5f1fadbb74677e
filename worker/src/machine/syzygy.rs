//! The Syzygy tables that a worker lends.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, io};

use elomill_proto::Pin;

/// The number of tables for 3, 4, 5, 6 and 7 pieces.
const TABLES: [usize; 5] = [5, 30, 110, 365, 1001];
const FEWEST_PIECES: usize = 3;

/// The default is none.
#[derive(Default)]
pub struct Syzygy {
    /// Absolute.
    pub folders: Vec<PathBuf>,
    /// The win/draw/loss files by their material, such as `KQvKR`.
    tables: BTreeMap<String, PathBuf>,
}

impl Syzygy {
    /// Fails if there are folders, and they do not hold all tables for three pieces at least.
    pub fn find(folders: &[PathBuf]) -> Result<Self, (PathBuf, io::Error)> {
        let mut syzygy = Self::default();
        for typed in folders {
            let folder = dunce::canonicalize(typed).map_err(|error| (typed.clone(), error))?;
            let files = Pin::tables_in(&folder).map_err(|error| (typed.clone(), error))?;
            let tables = files
                .into_iter()
                .filter_map(|it| Some((material(&it)?, it)));
            syzygy.tables.extend(tables);
            syzygy.folders.push(folder);
        }
        match folders.first() {
            Some(first) if syzygy.pieces().is_none() => {
                let why = "it lacks some of the five .rtbw tables for three pieces";
                Err((first.clone(), io::Error::other(why)))
            }
            _ => Ok(syzygy),
        }
    }

    /// The most pieces up to which no table is missing. A gap would make games differ by worker.
    pub fn pieces(&self) -> Option<usize> {
        let is_whole = |&(pieces, tables): &(usize, usize)| {
            self.tables
                .keys()
                .filter(|it| pieces_in(it) == pieces)
                .count()
                == tables
        };
        let sizes = (FEWEST_PIECES..).zip(TABLES);
        sizes.take_while(is_whole).last().map(|(pieces, _)| pieces)
    }

    /// The tables for up to so many pieces.
    pub fn tables(&self, pieces: usize) -> Vec<PathBuf> {
        let wanted = self.tables.iter().filter(|(it, _)| pieces_in(it) <= pieces);
        wanted.map(|(_, path)| path.clone()).collect()
    }

    /// The folders, as an engine's `SyzygyPath` has them.
    pub fn option_value(&self) -> String {
        let joined = env::join_paths(&self.folders).unwrap_or_default();
        joined.display().to_string()
    }
}

fn material(table: &Path) -> Option<String> {
    let material = table.file_name()?.to_str()?.strip_suffix(".rtbw")?;
    (material.chars().all(|c| "KQRBNPv".contains(c))).then(|| material.to_owned())
}

fn pieces_in(material: &str) -> usize {
    material.matches(char::is_uppercase).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_sets_count() {
        let folder = tempfile::tempdir().unwrap();
        let find = || Syzygy::find(&[folder.path().to_owned()]);
        let add = |name: &str| std::fs::write(folder.path().join(name), "").unwrap();
        "KQvK.rtbw KRvK.rtbw KBvK.rtbw KNvK.rtbw KPvK.rtbz KQvKR.rtbw"
            .split(' ')
            .for_each(add);
        assert!(find().is_err());
        add("KPvK.rtbw");
        let syzygy = find().ok().unwrap();
        assert_eq!((syzygy.pieces(), syzygy.tables(3).len()), (Some(3), 5));
    }
}
