//! The files that a test needs, from the cache, the coordinator or where they lie.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io, sync::Arc};

use elomill_arena::{Book, EngineOption, Tablebases};
use elomill_proto::{Build, Digest, Failure, Input, Location, Pin};

use super::{Held, Preparation, download::download};
use crate::{failure, os, pins::Pins};

impl Preparation {
    pub(super) fn book(&self, digest: Digest) -> Result<Arc<Book>, Failure> {
        let unreadable = |error: &dyn Display| failure::machine("read the book", error);
        self.workshop.books.get(digest, || {
            let file = self.blob(digest, "book")?;
            let bytes = fs::read(file.path()).map_err(|error| unreadable(&error))?;
            Book::from_bytes(bytes).map_err(|error| unreadable(&error))
        })
    }

    pub(super) fn tablebases(
        &self,
        inputs: &[Input],
        files: &mut Vec<Held>,
    ) -> Result<Option<Arc<Tablebases>>, Failure> {
        if inputs.is_empty() {
            return Ok(None);
        }
        let paths = inputs.iter().map(|input| self.file(input, files));
        let paths = paths.collect::<Result<Vec<_>, _>>()?;
        let open = || Tablebases::open(&paths);
        let tablebases = self.workshop.tablebases.get(paths.clone(), open);
        let tablebases = tablebases.map_err(|error| failure::machine("open the tablebases", error));
        tablebases.map(Some)
    }

    pub(super) fn executable(
        &self,
        input: &Input,
        files: &mut Vec<Held>,
    ) -> Result<PathBuf, Failure> {
        let path = self.file(input, files)?;
        if matches!(input.location(), Location::Blob(_)) && !os::is_executable(&path) {
            os::make_executable(&path)
                .map_err(|error| failure::machine(format!("run {}", path.display()), error))?;
        }
        Ok(path)
    }

    /// The network that an engine is built with, if it has one.
    pub(super) fn evalfile(
        &self,
        build: &Build,
        files: &mut Vec<Held>,
    ) -> Result<Option<PathBuf>, Failure> {
        let network = build.network.as_ref();
        network.map(|input| self.file(input, files)).transpose()
    }

    /// Puts the path of each file of `sent` in place of its name in `options`, and returns these.
    pub(super) fn option_files(
        &self,
        options: &mut [EngineOption],
        sent: &[Input],
        files: &mut Vec<Held>,
    ) -> Result<Vec<PathBuf>, Failure> {
        let mut paths = Vec::new();
        for value in options.iter_mut().filter_map(|it| it.value.as_mut()) {
            if let Some(input) = sent.iter().find(|input| input.name() == value) {
                let path = self.file(input, files)?;
                *value = path.display().to_string();
                paths.push(path);
            }
        }
        Ok(paths)
    }

    /// The test's pins, if all of them hold.
    pub(super) fn pins(&self, pins: &[Pin]) -> Result<Pins, Failure> {
        pins.iter().try_for_each(|pin| self.may_use(&pin.path))?;
        let pins = Pins::new(pins);
        pins.check().map(|()| pins)
    }

    fn may_use(&self, local: &Path) -> Result<(), Failure> {
        if self.workshop.machine.local {
            return Ok(());
        }
        Err(failure::machine(
            format!("use {}", local.display()),
            "only the worker inside `elomill test` uses files where they lie",
        ))
    }

    /// The absolute path of an input. If it is in the cache, `files` keeps it there.
    fn file(&self, input: &Input, files: &mut Vec<Held>) -> Result<PathBuf, Failure> {
        match input.location() {
            Location::Blob(digest) => Ok(keep(self.blob(*digest, input.name())?, files)),
            Location::Local(path) => self.may_use(path).map(|()| path.clone()),
        }
    }

    pub(super) fn blob(&self, digest: Digest, name: &str) -> Result<Held, Failure> {
        let key = Digest::of(format!("blob {digest} {name}"));
        self.workshop.cache.get(key, name, &self.cancel, |draft| {
            self.announce(format!("fetching {name}"));
            let fetching = download(&self.workshop.connection, digest, draft);
            let fetched = self
                .runtime
                .block_on(self.cancel.run_until_cancelled(fetching));
            fetched
                .unwrap_or_else(|| Err(io::Error::from(io::ErrorKind::Interrupted).into()))
                .map_err(|error| failure::machine(format!("fetch {name}"), error))
        })
    }
}

/// Adds a file to those that a test holds, and returns its path.
pub(super) fn keep(held: Held, files: &mut Vec<Held>) -> PathBuf {
    let path = held.path().to_owned();
    files.push(held);
    path
}
