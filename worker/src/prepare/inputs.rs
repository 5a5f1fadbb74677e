//! The files that a test needs, from the cache, the coordinator or where they lie.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io, num::NonZeroU32, sync::Arc};

use elomill_arena::{Book, EngineOption, Tablebases};
use elomill_proto::{Build, Digest, Failure, Input, Location, Pin};

use super::{cache::CachedFile, context::Context, download::download, pins::Pins};
use crate::{failure, machine::Syzygy, os};

/// Gets the files of one test.
pub struct Inputs<'a> {
    pub context: &'a Context,
    /// Those that came from the cache, which cannot evict them while they are here.
    pub cached: Vec<CachedFile>,
}

impl Inputs<'_> {
    pub fn book(&self, digest: Digest) -> Result<Arc<Book>, Failure> {
        let unreadable = |error: &dyn Display| failure::machine("read the book", error);
        self.context.resources.books.get(digest, || {
            let file = self.blob(digest, "book")?;
            let bytes = fs::read(file.path()).map_err(|error| unreadable(&error))?;
            Book::from_bytes(bytes).map_err(|error| unreadable(&error))
        })
    }

    /// The test's own tables, or else the worker's for up to `lent_pieces`.
    pub fn tablebases(
        &mut self,
        inputs: &[Input],
        lent_pieces: Option<NonZeroU32>,
    ) -> Result<Option<Arc<Tablebases>>, Failure> {
        let paths = match lent_pieces.filter(|_| inputs.is_empty()) {
            Some(pieces) => self.lent_tables(pieces)?.tables(pieces.get() as usize),
            None => inputs
                .iter()
                .map(|it| self.file(it))
                .collect::<Result<_, _>>()?,
        };
        if paths.is_empty() {
            return Ok(None);
        }
        let open = || Tablebases::open(&paths);
        let opened = self.context.resources.tablebases.get(paths.clone(), open);
        let unreadable = |error| failure::machine("open the tablebases", error);
        opened.map(Some).map_err(unreadable)
    }

    /// The worker's own tables, if they go up to so many pieces.
    pub fn lent_tables(&self, pieces: NonZeroU32) -> Result<&Syzygy, Failure> {
        let syzygy = &self.context.resources.syzygy;
        if syzygy.pieces() < Some(pieces.get() as usize) {
            return Err(failure::unfit(format!(
                "it lends no Syzygy tables for {pieces} pieces"
            )));
        }
        Ok(syzygy)
    }

    pub fn executable(&mut self, input: &Input) -> Result<PathBuf, Failure> {
        let path = self.file(input)?;
        if matches!(input.location(), Location::Blob(_)) && !os::is_executable(&path) {
            os::make_executable(&path)
                .map_err(|error| failure::machine(format!("run {}", path.display()), error))?;
        }
        Ok(path)
    }

    /// The network that an engine is built with, if it has one.
    pub fn evalfile(&mut self, build: &Build) -> Result<Option<PathBuf>, Failure> {
        let network = build.network.as_ref();
        network.map(|input| self.file(input)).transpose()
    }

    /// Puts the path of each file of `sent` in place of its name in `options`, and returns these.
    pub fn option_files(
        &mut self,
        options: &mut [EngineOption],
        sent: &[Input],
    ) -> Result<Vec<PathBuf>, Failure> {
        let mut paths = Vec::new();
        for value in options.iter_mut().filter_map(|it| it.value.as_mut()) {
            if let Some(input) = sent.iter().find(|input| input.name() == value) {
                let path = self.file(input)?;
                *value = path.display().to_string();
                paths.push(path);
            }
        }
        Ok(paths)
    }

    /// The test's pins, if each file still matches its pin.
    pub fn pins(&self, pins: &[Pin]) -> Result<Pins, Failure> {
        pins.iter().try_for_each(|pin| self.may_use(&pin.path))?;
        let pins = Pins::new(pins);
        pins.check().map(|()| pins)
    }

    /// Fails unless this worker runs beside the coordinator, whose machine has that path.
    pub fn may_use(&self, local: &Path) -> Result<(), Failure> {
        if self.context.resources.machine.local {
            return Ok(());
        }
        Err(failure::machine(
            format!("use {}", local.display()),
            "only the worker inside `elomill test` uses files where they lie",
        ))
    }

    /// The absolute path of an input.
    fn file(&mut self, input: &Input) -> Result<PathBuf, Failure> {
        match input.location() {
            Location::Blob(digest) => Ok(self.hold(self.blob(*digest, input.name())?)),
            Location::Local(path) => self.may_use(path).map(|()| path.clone()),
        }
    }

    /// Keeps a file in the cache for as long as the test needs it, and returns its path.
    pub fn hold(&mut self, file: CachedFile) -> PathBuf {
        let path = file.path().to_owned();
        self.cached.push(file);
        path
    }

    pub fn blob(&self, digest: Digest, name: &str) -> Result<CachedFile, Failure> {
        let key = Digest::of(format!("blob {digest} {name}"));
        let (context, cancel) = (self.context, &self.context.cancel);
        context.resources.cache.get(key, name, cancel, |target| {
            context.announce(format!("fetching {name}"));
            let fetching = download(&context.resources.connection, digest, target);
            let fetching = cancel.run_until_cancelled(fetching);
            (context.runtime.block_on(fetching))
                .unwrap_or_else(|| Err(io::Error::from(io::ErrorKind::Interrupted).into()))
                .map_err(|error| failure::machine(format!("fetch {name}"), error))
        })
    }
}
