//! The repositories of one submission, each of which is opened once, when it is first needed.

use std::{cell::OnceCell, iter};

use super::{SubmitError, settings::RepoAddress, source::Repository};

/// A list that grows while its items are borrowed.
#[derive(Default)]
pub struct Repositories(OnceCell<Box<Opened>>);

struct Opened {
    /// `None` is the current folder's.
    address: Option<RepoAddress>,
    repository: Repository,
    later: Repositories,
}

impl Repositories {
    pub fn open(&self, address: Option<&RepoAddress>) -> Result<&Repository, SubmitError> {
        match self.0.get() {
            Some(first) if first.address.as_ref() == address => Ok(&first.repository),
            Some(first) => first.later.open(address),
            None => {
                let opened = Box::new(Opened {
                    address: address.cloned(),
                    repository: Repository::open(address)?,
                    later: Self::default(),
                });
                Ok(&self.0.get_or_init(|| opened).repository)
            }
        }
    }

    /// The one at `address`, if it has been opened.
    pub fn find(&self, address: Option<&RepoAddress>) -> Option<&Repository> {
        let found = self.items().find(|it| it.address.as_ref() == address)?;
        Some(&found.repository)
    }

    pub fn opened(&self) -> impl Iterator<Item = &Repository> {
        self.items().map(|it| &it.repository)
    }

    fn items(&self) -> impl Iterator<Item = &Opened> {
        iter::successors(self.0.get(), |it| it.later.0.get()).map(Box::as_ref)
    }
}
