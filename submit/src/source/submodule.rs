//! Finding a submodule's commits: on this machine if they are here, or else at its URL.

use std::path::{Path, PathBuf};

use super::git::{Git, records};
use super::tree::Tree;
use super::{Repository, download};
use crate::SubmitError;
use crate::project::inner_path;

/// Stops the recursion in a repository that contains itself. Real nesting is never this deep.
const MAX_DEPTH: usize = 16;

/// The repository or one of its submodules.
#[derive(Debug)]
pub struct Module {
    /// Its folder, from the repository's root.
    pub prefix: PathBuf,
    /// Its working tree on this machine.
    pub checkout: Option<PathBuf>,
    /// Where git keeps it, or would.
    git_folder: Option<PathBuf>,
    url: Option<String>,
    /// Whether its URL was chosen by a repository from another machine.
    is_foreign: bool,
    depth: usize,
}

impl Module {
    pub fn root(repository: &Repository) -> Self {
        Self {
            prefix: PathBuf::new(),
            checkout: repository.work_tree.clone(),
            git_folder: Some(repository.git_folder.clone()),
            url: Some(repository.upstream.clone()),
            is_foreign: false,
            depth: 0,
        }
    }

    /// The submodule at `path` in `tree`, which is this module's.
    pub fn child(
        &self,
        repository: &Repository,
        tree: &Tree,
        path: &Path,
    ) -> Result<Self, SubmitError> {
        let (name, url) = declaration(&repository.git, tree, path).unzip();
        let checkout = self.checkout.as_ref().map(|folder| folder.join(path));
        let checkout = checkout.filter(|folder| folder.join(".git").exists());
        let git_folder = match &checkout {
            Some(folder) => Some(Git::in_folder(folder).path(&["--git-common-dir"])?),
            None => (self.git_folder.as_ref())
                .zip(name.and_then(|name| inner_path(&name).ok()))
                .map(|(parent, name)| parent.join("modules").join(name)),
        };
        if let Some(folder) = &git_folder {
            repository.borrow_objects(folder)?;
        }
        let own_url = self.url.as_deref().unwrap_or_default();
        Ok(Self {
            prefix: self.prefix.join(path),
            checkout,
            git_folder,
            url: url.map(|url| resolve_url(own_url, &url)),
            is_foreign: self.is_foreign || !is_local(own_url),
            depth: self.depth + 1,
        })
    }

    /// Makes `commit` readable. Gives `false` if it is not here and there is no URL to try.
    pub fn obtain(&self, repository: &Repository, commit: &str) -> Result<bool, SubmitError> {
        let fail = |reason: String| SubmitError::Submodule {
            path: self.prefix.clone(),
            commit: commit.to_owned(),
            reason,
        };
        let is_here = || repository.git.commit(commit).is_some();
        if self.depth > MAX_DEPTH {
            return Err(fail(format!("it is nested over {MAX_DEPTH} deep")));
        }
        if is_here() {
            return Ok(true);
        }
        let Some(url) = &self.url else {
            return Ok(false);
        };
        if self.is_foreign && is_local(url) {
            let reason = "a repository from another machine may not name a folder of this one";
            return Err(fail(format!("its URL is {url}, and {reason}")));
        }
        if (repository.registered.as_ref()).is_some_and(|own| !own.url.shares_host_with(url)) {
            let reason = "the coordinator fetches only from the engine's own host; submit this \
                          test with `elomill test`";
            return Err(fail(format!("its URL is {url}, and {reason}")));
        }
        let clone = download::clone(url, &repository.scratch_folder()?)
            .map_err(|error| fail(error.to_string()))?;
        repository.borrow_objects(&clone)?;
        if !is_here() {
            download::fetch(&clone, commit).map_err(|error| fail(error.to_string()))?;
        }
        Ok(true)
    }
}

/// The name and URL that the `.gitmodules` of `tree` gives the submodule at `path`.
fn declaration(git: &Git, tree: &Tree, path: &Path) -> Option<(String, String)> {
    let file = tree.get(Path::new(".gitmodules"))?;
    let args = [
        "config",
        "-z",
        "--no-includes",
        "--blob",
        &file.object,
        "--list",
    ];
    let listing = git.run(&args).ok()?;
    let settings: Vec<(&str, &str)> = records(&listing)
        .filter_map(|record| str::from_utf8(record).ok()?.split_once('\n'))
        .collect();
    let name = settings.iter().find_map(|(key, value)| {
        let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
        (Path::new(value) == path).then_some(name)
    })?;
    let url_key = format!("submodule.{name}.url");
    let (_, url) = settings.iter().rfind(|(key, _)| *key == url_key)?;
    Some((name.to_owned(), (*url).to_owned()))
}

fn is_local(url: &str) -> bool {
    let has_host = url.split('/').next().is_some_and(|it| it.contains(':'));
    // A Windows drive looks like a host.
    url.starts_with("file:") || !has_host || Path::new(url).is_absolute()
}

/// Resolves a URL that starts with `./` or `../` against that of the enclosing repository.
fn resolve_url(parent: &str, url: &str) -> String {
    if !(url.starts_with("./") || url.starts_with("../")) {
        return url.to_owned();
    }
    let (mut base, mut rest) = (format!("{}/", parent.trim_end_matches('/')), url);
    loop {
        if let Some(shorter) = rest.strip_prefix("./") {
            rest = shorter;
        } else if let Some(shorter) = rest.strip_prefix("../") {
            rest = shorter;
            base.pop();
            base.truncate(base.rfind(['/', ':']).map_or(0, |at| at + 1));
        } else {
            return base + rest;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_urls_start_from_the_enclosing_repository() {
        for (parent, url, resolved) in [
            (
                "https://h.test/a/b.git",
                "../c.git",
                "https://h.test/a/c.git",
            ),
            ("https://h.test/a/b/", "../../d/c", "https://h.test/d/c"),
            ("git@h.test:a/b.git", "../../d/c", "git@h.test:d/c"),
            ("/srv/b", "./c", "/srv/b/c"),
            ("/srv/b", "https://h.test/c", "https://h.test/c"),
        ] {
            assert_eq!(resolve_url(parent, url), resolved);
        }
    }
}
