//! One confined program's surroundings.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{io, sync::Arc};

use elomill_arena::{Confinement, Enclosure};

use super::warden::Watch;
use super::{Access, Limits, Network, Purpose, Sandbox};
use crate::os::{self, Group};

/// Keeps a program under watch, and removes its folder afterwards if that was made for it.
#[derive(Debug)]
pub struct Cell {
    pub(super) sandbox: Arc<Sandbox>,
    pub(super) limits: Limits,
    pub(super) watch: Option<Arc<Watch>>,
    pub(super) own_folder: Option<OwnFolder>,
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
pub(super) struct OwnFolder(pub PathBuf);

impl OwnFolder {
    pub fn create(parent: &Path) -> io::Result<Self> {
        let folder = Self(parent.join(format!("{:016x}", fastrand::u64(..))));
        os::create_private_folder(&folder.0)?;
        Ok(folder)
    }
}

impl Drop for OwnFolder {
    fn drop(&mut self) {
        let _ = os::remove_tree(&self.0);
    }
}

/// Starts each process of an engine in an empty folder of its own.
#[derive(Debug)]
pub struct EngineCells {
    pub sandbox: Arc<Sandbox>,
    /// The network that it was built with, and the files that its options name.
    pub readable: Vec<PathBuf>,
}

impl Confinement for EngineCells {
    fn enclose(&self, program: &Path) -> io::Result<(Command, Box<dyn Enclosure>)> {
        let folder = OwnFolder::create(&self.sandbox.folders.0)?;
        let files = self.readable.iter().cloned().chain([program.into()]);
        let access = Access {
            purpose: Purpose::Engine,
            folder: &folder.0,
            home: &folder.0,
            files: files.collect(),
            network: Network::None,
        };
        let (mut command, mut cell) = self.sandbox.command(program.as_ref(), access)?;
        command.current_dir(&folder.0);
        cell.own_folder = Some(folder);
        Ok((command, Box::new(cell)))
    }
}
