//! The files of a test that are not source: executables, networks, tablebases and the book.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::{io, num::NonZeroUsize};

use elomill_arena::{Book, Tablebases, Variant};
use elomill_model::FileKind;
use elomill_proto::{BlobStore, Digest, Input, Location, Pin};

use super::library::{Asset, Library};
use super::settings::{Executable, parse};
use super::{SettingError, Settings, SubmitError, labels};
use crate::os;

const TABLE_EXTENSION: &str = "rtbw";

/// Where the coordinator is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// On this machine, with a worker that can use executables and tablebases where they lie.
    Local,
    /// Elsewhere, so that every file has to travel.
    Remote,
}

/// Puts files where workers will find them.
pub struct Inputs<'a> {
    pub placement: Placement,
    pub blobs: &'a BlobStore,
    library: Option<&'a dyn Library>,
    /// The latest book with what asked for it, since the tests of a series share one.
    book: RefCell<Option<(WantedBook, StoredBook)>>,
    /// The files of options that have been stored, by their paths.
    option_files: RefCell<BTreeMap<PathBuf, Input>>,
    /// The files that have been stored.
    pub files_used: RefCell<BTreeSet<PathBuf>>,
}

/// Any file, the variant, and the plies to cut its openings to.
type WantedBook = (Option<Asset>, Variant, Option<NonZeroUsize>);

/// A book that is stored.
#[derive(Clone)]
pub struct StoredBook {
    pub digest: Digest,
    pub name: String,
    pub openings: u64,
}

impl<'a> Inputs<'a> {
    pub fn new(
        placement: Placement,
        blobs: &'a BlobStore,
        library: Option<&'a dyn Library>,
    ) -> Self {
        Self {
            placement,
            blobs,
            library,
            book: RefCell::default(),
            option_files: RefCell::default(),
            files_used: RefCell::default(),
        }
    }

    /// The executable that the setting `key` names.
    pub fn executable(
        &self,
        key: &str,
        typed: &Executable,
        warnings: &mut Vec<String>,
    ) -> Result<Input, SubmitError> {
        let path = find_executable(typed, warnings).map_err(|it| SettingError::new(key, it))?;
        self.placed(key, &path)
    }

    /// The network that the setting `key` names. One from the library stays where it is.
    pub fn network(&self, key: &str, network: &Asset) -> Result<Input, SubmitError> {
        match network {
            Asset::File(path) => self.stored(key, path),
            Asset::Named { name, absence } => {
                let (_, name, digest) = self.look_up(key, FileKind::Network, name, absence)?;
                Ok(Input::new(name, Location::Blob(digest))?)
            }
        }
    }

    /// Stores a file that an option names, and gives the value that stands for it. That has its
    /// hash in it, so options that are equal mean equal files.
    pub fn option_file(&self, path: &Path) -> Result<String, SubmitError> {
        let mut known = self.option_files.borrow_mut();
        if !known.contains_key(path) {
            let digest = self.store("option", path)?;
            let name = format!("{digest:.16}-{}", labels::file_name(path));
            known.insert(path.to_owned(), Input::new(name, Location::Blob(digest))?);
        }
        Ok(known[path].name().to_owned())
    }

    /// All that [`Self::option_file`] has stored.
    pub fn option_files(&self) -> Vec<Input> {
        self.option_files.borrow().values().cloned().collect()
    }

    /// The file that the setting `key` names, as a blob.
    pub fn stored(&self, key: &str, path: &Path) -> Result<Input, SubmitError> {
        let location = Location::Blob(self.store(key, path)?);
        Ok(Input::new(labels::file_name(path), location)?)
    }

    fn store(&self, key: &str, path: &Path) -> Result<Digest, SubmitError> {
        let file = File::open(path).map_err(|error| unreadable(key, path, &error))?;
        if !file.metadata()?.is_file() {
            let problem = format!("{} is not a file", path.display());
            return Err(SettingError::new(key, problem).into());
        }
        self.files_used.borrow_mut().insert(path.to_owned());
        Ok(self.blobs.insert(file)?)
    }

    /// The win/draw/loss tables in `folder`.
    pub fn tablebases(&self, folder: &Path) -> Result<Vec<Input>, SubmitError> {
        let paths = Pin::tables_in(folder);
        let mut paths = paths.map_err(|error| unreadable("syzygy", folder, &error))?;
        paths.retain(|path| path.extension().is_some_and(|it| it == TABLE_EXTENSION));
        if paths.is_empty() {
            let problem = format!(
                "{} has no .{TABLE_EXTENSION} files; name the folder of the win/draw/loss tables",
                folder.display()
            );
            return Err(SettingError::new("syzygy", problem).into());
        }
        Tablebases::open(&paths).map_err(|error| SettingError::new("syzygy", error))?;
        paths.iter().map(|it| self.placed("syzygy", it)).collect()
    }

    /// The book that is wanted, or else the built-in one.
    pub fn book(
        &self,
        settings: &Settings,
        warnings: &mut Vec<String>,
    ) -> Result<StoredBook, SubmitError> {
        let (variant, plies) = (settings.rules().variant, settings.values.book_plies);
        let wanted = (settings.book.clone(), variant, plies);
        if let Some((known, book)) = &*self.book.borrow()
            && *known == wanted
        {
            return Ok(book.clone());
        }
        let mut read = |path: &Path| {
            let report = Book::read(path, variant).map_err(|it| SettingError::new("book", it))?;
            warnings.extend(report.warnings());
            self.files_used.borrow_mut().insert(path.to_owned());
            Ok::<_, SettingError>(report.book)
        };
        let (mut book, mut name) = match &settings.book {
            Some(Asset::File(path)) => (read(path)?, labels::file_name(path)),
            Some(Asset::Named { name, absence }) => {
                let (library, spelling, digest) =
                    self.look_up("book", FileKind::Book, name, absence)?;
                let folder = tempfile::tempdir()?;
                let copy = folder.path().join(name);
                library.fetch(digest, &copy).map_err(SubmitError::Library)?;
                (read(&copy)?, labels::clean(&spelling))
            }
            None => (Book::built_in(variant), "built-in".to_owned()),
        };
        if let Some(plies) = plies {
            let cut = book.cut(plies.get());
            let cut = cut.map_err(|error| SettingError::new("book", error))?;
            let (all, left) = (book.len(), cut.len());
            if cut == book {
                warnings.push(format!(
                    "`book-plies` has no effect: no opening of {name} has more moves"
                ));
            } else if left < all {
                warnings.push(format!(
                    "cut to {plies} plies, the {all} openings of {name} leave {left} distinct ones"
                ));
            }
            (book, name) = (cut, labels::clean(&format!("{name} up to {plies} plies")));
        }
        let stored = StoredBook {
            digest: self.blobs.insert(book.as_bytes())?,
            name,
            openings: book.len(),
        };
        self.book.replace(Some((wanted, stored.clone())));
        Ok(stored)
    }

    /// The library, with its own name for the file and the file's digest.
    fn look_up(
        &self,
        key: &str,
        kind: FileKind,
        name: &str,
        absence: &str,
    ) -> Result<(&dyn Library, String, Digest), SubmitError> {
        let fail = |problem| SubmitError::from(SettingError::new(key, problem));
        let library = self
            .library
            .ok_or_else(|| fail(format!("{absence}; a name from a library needs `server`")))?;
        match library.look_up(kind, name) {
            Ok(Some((name, digest))) => Ok((library, name, digest)),
            Ok(None) => Err(fail(format!(
                "{absence}, and the coordinator's library has no {kind} of that name; correct \
                 the name, or upload it on the page /{kind}s"
            ))),
            Err(error) => Err(SubmitError::Library(error)),
        }
    }

    /// A file that stays where it lies if the test is played here.
    fn placed(&self, key: &str, path: &Path) -> Result<Input, SubmitError> {
        match self.placement {
            Placement::Remote => self.stored(key, path),
            Placement::Local => {
                let location = Location::Local(parse::absolute(path));
                let input = Input::new(labels::file_name(path), location);
                Ok(input.map_err(|error| SettingError::new(key, error))?)
            }
        }
    }
}

fn unreadable(key: &str, path: &Path, error: &io::Error) -> SettingError {
    SettingError::new(key, format!("cannot read {}: {error}", path.display()))
}

/// A bare name is looked for on `PATH` first, as a shell would, and then taken as a path.
fn find_executable(typed: &Executable, warnings: &mut Vec<String>) -> Result<PathBuf, String> {
    let (path, shown) = (&typed.path, typed.path.display());
    if let Some(name) = &typed.bare_name
        && let Ok(found) = which::which(name)
    {
        if os::is_executable(path)
            && dunce::canonicalize(path).ok() != dunce::canonicalize(&found).ok()
        {
            let found = found.display();
            warnings.push(format!(
                "{name} is {found}, from PATH; write ./{name} if you mean the one here"
            ));
        }
        return Ok(found);
    }
    match (path.metadata(), &typed.bare_name) {
        _ if os::is_executable(path) => Ok(path.clone()),
        (Ok(found), _) if found.is_dir() => Err(format!(
            "{shown} is a folder; name the executable, or build a repository by `repo`"
        )),
        (Ok(_), _) => Err(format!("{shown} {}", os::NOT_EXECUTABLE)),
        (Err(_), Some(name)) => Err(format!(
            "there is no program {name:?} on PATH or in the folder; give its path"
        )),
        (Err(error), None) => Err(format!(
            "cannot run {shown}: {error}. Give the path of an executable alone, and its arguments by `dev-args` or `base-args`"
        )),
    }
}
