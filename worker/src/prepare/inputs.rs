//! The files that a test needs, from the cache, the coordinator or where they lie.

use std::fmt::Display;
use std::path::PathBuf;
use std::{fs, io, sync::Arc};

use elomill_arena::{Book, Tablebases};
use elomill_proto::{Build, Digest, Failure, Input, Location};

use super::{Held, Preparation, download::download};
use crate::{failure, os};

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

    /// The absolute path of an input. If it is in the cache, `files` keeps it there.
    fn file(&self, input: &Input, files: &mut Vec<Held>) -> Result<PathBuf, Failure> {
        match input.location() {
            Location::Blob(digest) => Ok(keep(self.blob(*digest, input.name())?, files)),
            Location::Local(path) if self.workshop.machine.local => Ok(path.clone()),
            Location::Local(path) => Err(failure::machine(
                format!("use {}", path.display()),
                "only the worker inside `elomill test` uses files where they lie",
            )),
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
