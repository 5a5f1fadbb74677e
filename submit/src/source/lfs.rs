//! Files that Git LFS keeps, for which a commit holds only a pointer.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::repository::Repository;
use super::tree::Tree;
use crate::SubmitError;

const POINTER_BYTES: RangeInclusive<u64> = 120..=200;
const SHA256_DIGITS: usize = 64;

impl Repository {
    /// Puts the real files in place of the pointers under `scope`, and gives the paths of those
    /// that were never downloaded.
    pub(super) fn replace_pointers(
        &self,
        tree: &mut Tree,
        scope: &Path,
    ) -> Result<Vec<PathBuf>, SubmitError> {
        let mut missing = Vec::new();
        for (path, name) in self.pointers(tree, scope)? {
            let objects = self.git_folder.join("lfs/objects");
            let real = objects.join(&name[..2]).join(&name[2..4]).join(&name);
            match tree.get_mut(&path) {
                Some(file) if real.is_file() => file.object = self.git.store_file(&real)?,
                _ => missing.push(path),
            }
        }
        Ok(missing)
    }

    /// Each pointer under `scope`, with the name of the file that it stands for.
    fn pointers(&self, tree: &Tree, scope: &Path) -> Result<Vec<(PathBuf, String)>, SubmitError> {
        let text = |path: &Path| {
            let bytes = self.git.read(tree, path)?.unwrap_or_default();
            Ok::<_, SubmitError>(String::from_utf8_lossy(&bytes).into_owned())
        };
        let mut uses_lfs = false;
        for path in tree.keys().filter(|path| path.ends_with(".gitattributes")) {
            uses_lfs |= text(path)?.contains("filter=lfs");
        }
        let mut pointers = Vec::new();
        if uses_lfs {
            for (path, size) in self.git.sizes(tree)? {
                if path.starts_with(scope) && POINTER_BYTES.contains(&size) {
                    pointers.extend(target(&text(path)?).map(|name| (path.to_owned(), name)));
                }
            }
        }
        Ok(pointers)
    }
}

fn target(pointer: &str) -> Option<String> {
    let mut lines = pointer.strip_prefix("version https://git-lfs")?.lines();
    let name = lines.find_map(|line| line.strip_prefix("oid sha256:"))?;
    let is_digest = name.len() == SHA256_DIGITS && name.bytes().all(|it| it.is_ascii_hexdigit());
    is_digest.then(|| name.to_owned())
}
