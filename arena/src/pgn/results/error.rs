//! What can go wrong in scoring a PGN file.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::{InputError, Problem};

/// Why a PGN file gives no results.
#[derive(Debug, thiserror::Error)]
#[error("cannot take results from {}: {cause}", path.display())]
pub struct PgnError {
    /// The file.
    pub path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{0}")]
    File(InputError),
    #[error("{0}")]
    Game(Problem),
    #[error("it has no player {0:?}; its players are {1}")]
    NoSuchPlayer(String, String),
    #[error("it has no game between those two; its matches are {0}")]
    NeverMet(String),
    #[error("{0:?} is a third player; choose a match with --dev and --base, among {1}")]
    ThirdPlayer(String, String),
    #[error("{0:?} plays both sides; give the players different names")]
    SameName(String),
    #[error("it has no part {0}; the match consists of {1}")]
    NoSuchPart(NonZeroUsize, String),
    #[error(
        "it has {0} players, and at most {1} can be rated; choose a match with --dev and --base"
    )]
    TooManyPlayers(usize, usize),
    #[error("it holds no games")]
    NoGames,
    #[error("none of its {0} games is finished")]
    NoneFinished(usize),
    #[error(
        "none of its {0} games is in a complete pair, which is two finished games from the same \
         opening with colours reversed; have the runner repeat each opening"
    )]
    NoPairs(u64),
    #[error("its games disagree on whether dev is {a:?} or {b:?}; name dev yourself", a = .0[0], b = .0[1])]
    DevChanges([String; 2]),
}

impl Cause {
    pub(crate) fn in_file(self, path: &Path) -> PgnError {
        PgnError {
            path: path.to_owned(),
            cause: self,
        }
    }
}
