//! Starting each process of an engine in a folder of its own, so that what it writes there reaches
//! no other process.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{fs, io, sync::Arc};

use elomill_arena::{Confinement, Enclosure};

use super::tree::Tree;
use crate::sandbox::{Access, Cell, Network, OwnFolder, Purpose, Sandbox};
use crate::{launch, os};

/// How one engine's processes are started.
#[derive(Debug)]
pub struct EngineFolders {
    /// Where the folders are made.
    pub parent: PathBuf,
    pub sandbox: Option<Arc<Sandbox>>,
    /// The engine's files in the cache. Each folder is filled with links to them.
    pub files: Option<Arc<Tree>>,
    /// The folder among those files that it works in.
    pub working_dir: PathBuf,
    /// The network that it was built with, and the files that its options name.
    pub readable: Vec<PathBuf>,
}

#[derive(Debug)]
struct Surroundings {
    cell: Option<Cell>,
    _folder: OwnFolder,
}

impl Confinement for EngineFolders {
    fn enclose(&self, program: &Path) -> io::Result<(Command, Box<dyn Enclosure>)> {
        let folder = OwnFolder::create(&self.parent)?;
        if let Some(files) = &self.files {
            // An unconfined engine can write beside its executable, so it must take the link for
            // its own path. Only a hard link does that.
            let is_hard = |file: &Path| self.sandbox.is_none() && file == program;
            files.reproduce(folder.path(), |file, link| {
                if is_hard(file) && fs::hard_link(file, link).is_ok() {
                    return Ok(());
                }
                os::symlink(file, link)
            })?;
        }
        let root = self.files.as_deref().map(Tree::root);
        let own = |path: &Path| Some(folder.path().join(path.strip_prefix(root?).ok()?));
        let (mut command, cell) = match &self.sandbox {
            None => (
                launch::command(own(program).unwrap_or(program.into())),
                None,
            ),
            Some(sandbox) => {
                let files = self.readable.iter().cloned();
                let access = Access {
                    purpose: Purpose::Engine,
                    folder: folder.path(),
                    home: folder.path(),
                    files: files.chain([root.unwrap_or(program).into()]).collect(),
                    network: Network::None,
                };
                let (command, cell) = sandbox.command(program.as_ref(), access)?;
                (command, Some(cell))
            }
        };
        // Python would write its cache beside the linked source, among the engine's files.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        command.current_dir(own(&self.working_dir).unwrap_or(folder.path().into()));
        let surroundings = Surroundings {
            cell,
            _folder: folder,
        };
        Ok((command, Box::new(surroundings)))
    }
}

impl Enclosure for Surroundings {
    fn admit(&mut self, program: &Child) {
        if let Some(cell) = &mut self.cell {
            cell.admit(program);
        }
    }

    fn breach(&self) -> Option<String> {
        self.cell.as_ref()?.breach()
    }
}
