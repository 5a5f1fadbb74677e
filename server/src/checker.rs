//! The books and tablebases with which the coordinator checks games.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Instant;
use std::{fs, io};

use elomill_arena::{
    Book, Game, InvalidGame, Opening, Pair, PairPacker, Referee, SampleFilter, Tablebases,
};
use elomill_model::{Frozen, Test};
use elomill_proto::{
    BlobStore, Digest, Input, Location, MatchSettings, Openings, Setup, TestId, v1,
};
use parking_lot::Mutex;
use shakmaty::Chess;

use crate::store::{GameReader, Notes, StoredGames, encode_games};
use crate::{Error, PairSummary, PlayedGames};

/// What is needed to judge one test's games.
pub(crate) struct GameChecker {
    pub book: Arc<Book>,
    pub referee: Referee,
    pub settings: MatchSettings,
    setup: Setup,
}

impl GameChecker {
    /// The openings of a pair, unless the engine generates them.
    pub fn assigned(&self, index: u64) -> Result<Option<[Opening; 2]>, Error> {
        self.setup
            .openings_in(self.settings.book_order, &self.book, index)
            .map_err(Error::damaged)
    }

    /// Referees a pair. It returns it packed, and in data generation with the positions that an
    /// export with the default filter takes from it.
    pub fn check_and_pack(
        &self,
        openings: &[Opening; 2],
        pair: &Pair,
        was_accepted: bool,
    ) -> Result<(Vec<u8>, Option<u32>), InvalidGame> {
        let mut packer = PairPacker::new(pair);
        let mut positions = (self.setup.openings != Openings::Paired).then_some(0);
        let mut observer = |game: &Game, played, position: &Chess, mv| {
            packer.add(position, mv, &game.plies[played]);
            if let Some(positions) = &mut positions {
                let score = SampleFilter::default().score_of(game, played, position, mv);
                *positions += u32::from(score.is_some());
            }
        };
        (self.referee).check_observed(openings.each_ref(), pair, was_accepted, &mut observer)?;
        Ok((packer.finish(), positions))
    }

    /// The openings that a worker says its engine has generated.
    pub fn generated(&self, fens: &[String]) -> Result<[Opening; 2], String> {
        let read = |fen: &String| {
            let opening = Opening::from_fen(fen, self.setup.rules.variant).ok();
            let plain = opening.filter(|opening| opening.fen() == *fen);
            plain.ok_or_else(|| "an opening is not the plain FEN of a playable position".to_owned())
        };
        match fens {
            [first, second] => Ok([read(first)?, read(second)?]),
            _ => Err("it does not name an opening for each game".to_owned()),
        }
    }

    /// The games of a stored pair with the notes on their plies, unless their moves have expired.
    /// Damaged games are an error.
    pub async fn games(
        &self,
        reader: &mut GameReader,
        test: TestId,
        pair: &PairSummary,
    ) -> Result<Option<(PlayedGames, Notes)>, Error> {
        let stored = reader.games(test, pair).await?;
        let played = stored.map(|stored| self.played(pair.pair, stored));
        played.transpose().map_err(Error::in_pair(test, pair.pair))
    }

    /// Replays the games, since older ones have no checksum, and none covers their openings.
    fn played(&self, index: u64, stored: StoredGames) -> Result<(PlayedGames, Notes), Error> {
        let (played, extras) = self.unpack(index, stored)?;
        let openings = played.openings.each_ref();
        let ruling =
            (self.referee).check_observed(openings, &played.pair, true, &mut |_, _, _, _| {});
        ruling.map_err(Error::damaged)?;
        let notes = [extras.dev_white, extras.dev_black].map(|game| game.unwrap_or_default().notes);
        Ok((played, notes))
    }

    /// A row of games in the packed form, if that reads back as the same games.
    pub fn repack(&self, index: u64, row: &[u8]) -> Result<Vec<u8>, Error> {
        let (old, extras) = self.unpack(index, StoredGames::decode(row)?)?;
        let packed = self.check_and_pack(&old.openings, &old.pair, true);
        let row =
            encode_games(&extras, &packed.map_err(Error::damaged)?.0).map_err(Error::system)?;
        let (new, new_extras) = self.unpack(index, StoredGames::decode(&row)?)?;
        let is_same = new.pair == old.pair && new_extras == extras;
        is_same
            .then_some(row)
            .ok_or_else(|| Error::damaged("packing would change its games"))
    }

    fn unpack(&self, index: u64, stored: StoredGames) -> Result<(PlayedGames, v1::Pair), Error> {
        let openings = match self.assigned(index)? {
            Some(openings) => openings,
            None => self
                .generated(&stored.extras.openings)
                .map_err(Error::Damaged)?,
        };
        let (pair, extras) = stored.unpack(openings.each_ref(), self.setup.rules.variant)?;
        Ok((PlayedGames { openings, pair }, extras))
    }
}

/// Reads each book once, however many tests use it.
#[derive(Clone)]
pub(crate) struct CheckerCache {
    blobs: BlobStore,
    tables_folder: PathBuf,
    /// Locked while a book is read, which only ever happens on a blocking thread.
    books: Arc<Mutex<HashMap<Digest, Weak<Book>>>>,
    checkers: Arc<Checkers>,
}

/// By test and by whether they have tablebases, each with the time of its last use.
type Checkers = Mutex<HashMap<(TestId, bool), (Arc<GameChecker>, Instant)>>;

impl CheckerCache {
    pub fn new(blobs: BlobStore, tables_folder: PathBuf) -> Self {
        Self {
            blobs,
            tables_folder,
            books: Arc::default(),
            checkers: Arc::default(),
        }
    }

    /// The checker of a test, which is kept until [`Self::retain`] lets it go.
    pub async fn checker(
        &self,
        test: TestId,
        setup: &Setup,
        frozen: &Frozen,
    ) -> Result<Arc<GameChecker>, Error> {
        let key = (test, !setup.tablebases.is_empty());
        if let Some((checker, last_used)) = self.checkers.lock().get_mut(&key) {
            *last_used = Instant::now();
            return Ok(Arc::clone(checker));
        }
        let checker = self.read(setup, frozen).await?;
        self.keep(test, Arc::clone(&checker));
        Ok(checker)
    }

    /// A checker for stored games alone. It needs no tablebases, which may be gone by now.
    pub async fn reader(&self, test: &Test) -> Result<Arc<GameChecker>, Error> {
        let mut setup = test.spec.setup.clone();
        setup.tablebases.clear();
        self.checker(test.id, &setup, &test.frozen).await
    }

    pub async fn read(&self, setup: &Setup, frozen: &Frozen) -> Result<Arc<GameChecker>, Error> {
        let (checkers, setup, mut settings) = (self.clone(), setup.clone(), frozen.settings());
        // With a limit and no tables, the referee would take any worker's word for their results.
        if setup.tablebases.is_empty() && settings.worker_syzygy.is_none() {
            settings.adjudication.tablebase_pieces = None;
        }
        let reading = tokio::task::spawn_blocking(move || {
            let referee = Referee::new(setup.rules, checkers.tablebases(&setup.tablebases)?);
            Ok(Arc::new(GameChecker {
                book: checkers.book(setup.book)?,
                referee: referee.with(settings.adjudication),
                settings,
                setup,
            }))
        });
        reading.await.map_err(Error::damaged)?
    }

    pub fn keep(&self, test: TestId, checker: Arc<GameChecker>) {
        let key = (test, !checker.setup.tablebases.is_empty());
        self.checkers.lock().insert(key, (checker, Instant::now()));
    }

    /// Keeps those that are `wanted`, which is given their test and the time of their last use.
    pub fn retain(&self, wanted: impl Fn(TestId, Instant) -> bool) {
        let mut checkers = self.checkers.lock();
        checkers.retain(|&(test, _), &mut (_, last_used)| wanted(test, last_used));
    }

    fn book(&self, digest: Digest) -> Result<Arc<Book>, Error> {
        let mut books = self.books.lock();
        if let Some(book) = books.get(&digest).and_then(Weak::upgrade) {
            return Ok(book);
        }
        let path = self.blobs.path(digest);
        let damaged =
            |cause: &dyn ToString| Error::Damaged(format!("book {digest}: {}", cause.to_string()));
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Err(damaged(&cause)),
            other => other.map_err(Error::at(path))?,
        };
        // A changed book would give other openings than the workers play, and their games would be
        // refused.
        if Digest::of(&bytes) != digest {
            return Err(damaged(&"its content has changed"));
        }
        let book = Arc::new(Book::from_bytes(bytes).map_err(|cause| damaged(&cause))?);
        books.retain(|_, book| book.strong_count() > 0);
        books.insert(digest, Arc::downgrade(&book));
        Ok(book)
    }

    fn tablebases(&self, files: &[Input]) -> Result<Option<Arc<Tablebases>>, Error> {
        if files.is_empty() {
            return Ok(None);
        }
        let paths: Vec<_> = files
            .iter()
            .map(|file| self.named_path(file))
            .collect::<Result<_, _>>()?;
        Ok(Some(Arc::new(
            Tablebases::open(&paths).map_err(Error::damaged)?,
        )))
    }

    /// Removes the links to a blob, if it was used as a table, which would keep its room taken.
    pub fn unlink_table(&self, blob: Digest) {
        _ = fs::remove_dir_all(self.tables_folder.join(blob.to_string()));
    }

    /// A path with the table's own file name, from which the Syzygy reader tells its material.
    fn named_path(&self, file: &Input) -> Result<PathBuf, Error> {
        let digest = match file.location() {
            Location::Local(path) => return Ok(path.clone()),
            Location::Blob(digest) => *digest,
        };
        let folder = self.tables_folder.join(digest.to_string());
        let (blob, path) = (self.blobs.path(digest), folder.join(file.name()));
        // An upload has replaced a damaged blob, which the link still leads to.
        if same_file::is_same_file(&blob, &path).is_ok_and(|is_same| !is_same) {
            self.unlink_table(digest);
        }
        match fs::create_dir_all(folder).and_then(|()| fs::hard_link(blob, &path)) {
            Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => {
                Err(Error::File { path, cause })
            }
            _ => Ok(path),
        }
    }
}
