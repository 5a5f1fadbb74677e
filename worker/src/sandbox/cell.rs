//! One confined program's surroundings.

use std::path::{Path, PathBuf};
use std::process::Child;
use std::{io, sync::Arc};

use elomill_arena::Enclosure;

use super::warden::Watch;
use super::{Limits, Sandbox};
use crate::os::{self, Group};

/// Keeps a program under watch.
#[derive(Debug)]
pub struct Cell {
    pub(super) sandbox: Arc<Sandbox>,
    pub(super) limits: Limits,
    pub(super) watch: Option<Arc<Watch>>,
}

impl Enclosure for Cell {
    fn admit(&mut self, program: &Child) {
        let group = Group::of(program);
        self.watch = group.map(|group| self.sandbox.warden.watch(group, self.limits));
    }

    fn breach(&self) -> Option<String> {
        self.watch.as_ref()?.breach()
    }
}

/// A folder that is removed on drop.
#[derive(Debug)]
pub struct OwnFolder(PathBuf);

impl OwnFolder {
    pub fn create(parent: &Path) -> io::Result<Self> {
        let folder = Self(parent.join(format!("{:016x}", fastrand::u64(..))));
        os::create_private_folder(&folder.0)?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for OwnFolder {
    fn drop(&mut self) {
        let _ = os::remove_tree(&self.0);
    }
}
