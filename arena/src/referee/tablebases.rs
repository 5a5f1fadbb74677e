//! Syzygy endgame tables.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use shakmaty::{Chess, Position};
use shakmaty_syzygy::{Syzygy, Tablebase, Wdl};

use crate::{Adjudication, Outcome, TablebaseOutcomes};

/// A set of Syzygy tables. The win/draw/loss files (`.rtbw`) are all that is read.
#[derive(Debug)]
pub struct Tablebases {
    tables: Tablebase<Chess>,
}

/// A file that is not a Syzygy table.
#[derive(Debug, thiserror::Error)]
#[error(
    "cannot use {} as a Syzygy table: {cause}; give complete files with names like KQvK.rtbw",
    path.display()
)]
pub struct TablebaseError {
    path: PathBuf,
    cause: io::Error,
}

impl Tablebases {
    /// Checks each file's name, size and header. The contents are read when a game needs them.
    pub fn open(files: &[PathBuf]) -> Result<Self, TablebaseError> {
        let mut tables = Tablebase::new();
        for path in files {
            check_header(path)
                .and_then(|()| tables.add_file(path))
                .map_err(|cause| TablebaseError {
                    path: path.clone(),
                    cause,
                })?;
        }
        Ok(Self { tables })
    }

    /// The outcome with best play, where the tables know it exactly and `limits` let it end a game.
    #[doc(hidden)]
    pub fn probe(&self, position: &Chess, limits: Adjudication) -> Option<Outcome> {
        if !limits.looks_up(position)
            || position.board().occupied().count() > self.tables.max_pieces()
        {
            return None;
        }
        let outcome = match self.tables.probe_wdl_after_zeroing(position).ok()? {
            Wdl::CursedWin | Wdl::BlessedLoss if !limits.tablebase_ignores_fifty => Outcome::Drawn,
            Wdl::Win | Wdl::CursedWin => Outcome::Won(position.turn()),
            Wdl::Loss | Wdl::BlessedLoss => Outcome::Won(!position.turn()),
            Wdl::Draw => Outcome::Drawn,
        };
        limits.takes(outcome).then_some(outcome)
    }
}

impl Adjudication {
    pub(super) fn looks_up(self, position: &Chess) -> bool {
        let pieces = u32::try_from(position.board().occupied().count()).ok();
        // The tables assume a halfmove clock of zero. With a higher one, the fifty-move rule may
        // draw a position that they give as won.
        position.halfmoves() == 0
            && position.castles().is_empty()
            && (self.tablebase_pieces.is_none() || pieces <= self.tablebase_pieces)
    }

    pub(super) fn takes(self, outcome: Outcome) -> bool {
        match self.tablebase_outcomes {
            TablebaseOutcomes::Both => true,
            TablebaseOutcomes::Wins => outcome != Outcome::Drawn,
            TablebaseOutcomes::Draws => outcome == Outcome::Drawn,
        }
    }
}

fn check_header(path: &Path) -> io::Result<()> {
    let mut magic = [0; 4];
    File::open(path)?.read_exact(&mut magic)?;
    if [Chess::TBW.magic, Chess::TBZ.magic].contains(&magic) {
        Ok(())
    } else {
        Err(io::Error::other("it does not begin like one"))
    }
}
