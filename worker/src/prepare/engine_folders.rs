//! Starting each process of an engine in a folder of its own, so that what it writes there reaches
//! no other process.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{fs, io, sync::Arc};

use elomill_arena::{Confinement, Enclosure};

use super::tree::{Tree, remove_if_there};
use crate::os::policy::{Network, Purpose};
use crate::sandbox::{Access, LimitGuard, Sandbox};
use crate::{launch, os, os::PrivateFolder};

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
    /// Files in the cache, each after the path that it gets in the working folder.
    pub extra_files: Vec<(PathBuf, PathBuf)>,
    pub env: Vec<(String, String)>,
    /// Those files, the network that it was built with, and the files that its options name.
    pub readable: Vec<PathBuf>,
}

#[derive(Debug)]
struct EngineEnclosure {
    guard: Option<LimitGuard>,
    _folder: PrivateFolder,
}

impl Confinement for EngineFolders {
    fn enclose(&self, program: &Path) -> io::Result<(Command, Box<dyn Enclosure>)> {
        let folder = PrivateFolder::create(&self.parent)?;
        if let Some(files) = &self.files {
            // An unconfined engine may write beside its executable. Through a symbolic link it would
            // find its real path and write into the cache, so the executable gets a hard link.
            let is_hard = |file: &Path| self.sandbox.is_none() && file == program;
            files.reproduce(folder.path(), |file, link| {
                if is_hard(file) && fs::hard_link(file, link).is_ok() {
                    return Ok(());
                }
                os::link(file, link)
            })?;
        }
        let root = self.files.as_deref().map(Tree::root);
        let own = |path: &Path| Some(folder.path().join(path.strip_prefix(root?).ok()?));
        let inner = root.and_then(|root| self.working_dir.strip_prefix(root).ok());
        let working_dir = real_folder(folder.path(), inner.unwrap_or(Path::new("")))?;
        for (path, cached) in &self.extra_files {
            real_folder(&working_dir, path.parent().unwrap_or(path))?;
            let link = working_dir.join(path);
            if Some(&link) != own(program).as_ref() {
                remove_if_there(&link).and_then(|()| os::link(cached, link))?;
            }
        }
        let (mut command, guard) = match &self.sandbox {
            None => {
                let mut command = launch::command(own(program).unwrap_or(program.into()));
                command.envs(self.env.clone());
                (command, None)
            }
            Some(sandbox) => {
                let files = self.readable.iter().cloned();
                let access = Access {
                    purpose: Purpose::Engine,
                    folder: folder.path(),
                    home: folder.path(),
                    files: files.chain([root.unwrap_or(program).into()]).collect(),
                    network: Network::None,
                    env: self.env.clone(),
                };
                let (command, guard) = sandbox.command(program.as_ref(), access)?;
                (command, Some(guard))
            }
        };
        // Python would write its cache beside the linked source, among the engine's files.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        command.current_dir(working_dir);
        let enclosure = EngineEnclosure {
            guard,
            _folder: folder,
        };
        Ok((command, Box::new(enclosure)))
    }
}

/// Makes the folder `inner` within `root`. A link on the way is an error: the test's source may have
/// one that leads anywhere, and this process is not confined.
fn real_folder(root: &Path, inner: &Path) -> io::Result<PathBuf> {
    inner.components().try_fold(root.to_owned(), |outer, part| {
        let folder = outer.join(part);
        match fs::symlink_metadata(&folder) {
            Ok(found) if found.is_dir() => Ok(folder),
            Ok(_) => Err(io::Error::other(format!(
                "{} is not a plain folder",
                inner.display()
            ))),
            Err(_) => fs::create_dir(&folder).map(|()| folder),
        }
    })
}

impl Enclosure for EngineEnclosure {
    fn admit(&mut self, program: &Child) {
        if let Some(guard) = &mut self.guard {
            guard.admit(program);
        }
    }

    fn breach(&self) -> Option<String> {
        self.guard.as_ref()?.breach()
    }
}
