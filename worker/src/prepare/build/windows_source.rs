//! What a source may have that Windows does not: symbolic links, and certain names.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::{fs, mem};

use tar::Entry;
use tracing::warn;

use crate::prepare::tree::Tree;

const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];

/// The entries of one snapshot, as they are unpacked.
#[derive(Default)]
pub struct WindowsSource {
    /// Each path, by its spelling in capitals.
    names: BTreeMap<String, String>,
    /// Each symbolic link, with its target.
    links: Vec<(PathBuf, PathBuf)>,
}

impl WindowsSource {
    /// Whether to unpack `entry` now. A name that Windows would refuse or change is `Unsupported`.
    pub fn admit(&mut self, entry: &Entry<impl Read>) -> io::Result<bool> {
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let refuse = |why: String| {
            let why = format!("{why}; rename it, or list the engine's `systems` in elomill.toml");
            Err(io::Error::new(ErrorKind::Unsupported, why))
        };
        if name.starts_with('/') || name.split('/').any(is_forbidden) {
            return refuse(format!("Windows forbids the name `{name}`"));
        }
        let other = self.names.insert(name.to_uppercase(), name.clone());
        if let Some(other) = other.filter(|other| *other != name) {
            return refuse(format!("Windows takes `{name}` and `{other}` for one file"));
        }
        let is_link = entry.header().entry_type().is_symlink();
        let target = entry.link_name()?.filter(|_| is_link);
        self.links.extend(target.map(|it| (name.into(), it.into())));
        Ok(!is_link)
    }

    /// Puts a copy of its target in the place of each link, up to `max_bytes` in all. A link that
    /// leads nowhere, out of `folder` or to a folder above itself is left out.
    pub fn copy_links(mut self, folder: &Path, mut max_bytes: u64) -> io::Result<()> {
        let folder = dunce::canonicalize(folder)?;
        let places = |(link, target): &(PathBuf, PathBuf)| {
            let link = folder.join(link);
            fs::create_dir_all(link.parent().unwrap_or(&folder))?;
            io::Result::Ok((dunce::canonicalize(link.with_file_name(target)).ok(), link))
        };
        let mut waiting = usize::MAX;
        // A link may lead to another, or to a folder with one in it, which must be copied first.
        while mem::replace(&mut waiting, self.links.len()) > waiting {
            for at in (0..waiting).rev() {
                let (Some(target), link) = places(&self.links[at])? else {
                    continue;
                };
                let is_inside = |(other, _): &(PathBuf, _)| folder.join(other).starts_with(&target);
                if !target.starts_with(&folder) || link.starts_with(&target) {
                    leave_out(&self.links.remove(at));
                } else if !self.links.iter().any(is_inside) {
                    copy(&target, &link, &mut max_bytes)?;
                    self.links.remove(at);
                }
            }
            if self.links.len() == waiting {
                // Those that lead nowhere now never will, and must not hold up their folders.
                let is_dangling = |link: &mut _| places(link).is_ok_and(|it| it.0.is_none());
                self.links
                    .extract_if(.., is_dangling)
                    .for_each(|it| leave_out(&it));
            }
        }
        self.links.iter().for_each(leave_out);
        Ok(())
    }
}

fn leave_out((link, _): &(PathBuf, PathBuf)) {
    let link = link.display();
    warn!("the link `{link}` is left out, since it leads to nothing that can be copied");
}

fn copy(from: &Path, to: &Path, max_bytes: &mut u64) -> io::Result<()> {
    let mut spend = |bytes| {
        let left = max_bytes.checked_sub(bytes);
        *max_bytes =
            left.ok_or_else(|| io::Error::other("it is too large with its links copied"))?;
        io::Result::Ok(())
    };
    if !from.is_dir() {
        spend(from.metadata()?.len())?;
        return fs::copy(from, to).map(drop);
    }
    let tree = Tree::read(from)?;
    spend(tree.bytes())?;
    fs::create_dir(to)?;
    tree.reproduce(to, |from, to| fs::copy(from, to).map(drop))
}

fn is_forbidden(name: &str) -> bool {
    let stem = name
        .split('.')
        .next()
        .unwrap_or(name)
        .trim_end()
        .to_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_port = port.is_some_and(|it| {
        it.parse::<char>()
            .is_ok_and(|it| "123456789¹²³".contains(it))
    });
    // The replacement character stands for bytes that are not UTF-8.
    name.contains(|it| it < ' ' || "<>:\"\\|?*\u{fffd}".contains(it))
        || (name.ends_with(['.', ' ']) && name != ".")
        || DEVICES.contains(&stem.as_str())
        || is_port
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prepare::build::unpack::tests::archive;

    fn unpack(files: &[(&str, &str)]) -> io::Result<tempfile::TempDir> {
        let (folder, mut source) = (tempfile::tempdir()?, WindowsSource::default());
        let bytes = zstd::decode_all(&*archive(files))?;
        for entry in tar::Archive::new(&*bytes).entries()? {
            let mut entry = entry?;
            if source.admit(&entry)? {
                entry.unpack_in(folder.path())?;
            }
        }
        source.copy_links(folder.path(), 100).map(|()| folder)
    }

    #[test]
    fn a_name_that_windows_would_change_is_refused() {
        for name in [
            "src/aux.c",
            "Nul",
            "com1.h",
            "a:b",
            "a\\b",
            "why?",
            "dot./a",
            "space ",
        ] {
            let error = unpack(&[(name, "x")]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert!(error.to_string().contains(&format!("`{name}`")), "{error}");
        }
        let error = unpack(&[("Makefile", "x"), ("makefile", "y")]).unwrap_err();
        assert!(error.to_string().contains("`makefile` and `Makefile`"));
        unpack(&[("auxiliary.c", "x"), ("com10", "x"), (".é/a b", "x")]).unwrap();
    }

    #[test]
    fn links_become_copies_in_any_order_and_within_a_limit() {
        let folder = unpack(&[
            ("a/inner", "-> ../net"),
            ("a/loop", "-> .."),
            ("b/inner", "-> ../z"),
            ("b/none", "-> gone"),
            ("b/up", "-> .."),
            ("c", "-> b"),
            ("dangling", "-> build/none"),
            ("net", "weights"),
            ("outside", "-> .."),
            ("z", "-> a/inner"),
        ]);
        let folder = folder.unwrap();
        for name in ["a/inner", "b/inner", "c/inner", "z"] {
            assert_eq!(fs::read(folder.path().join(name)).unwrap(), b"weights");
        }
        for name in ["a/loop", "dangling", "outside"] {
            assert!(!folder.path().join(name).exists());
        }
        let large = unpack(&[("a", &"x".repeat(60)), ("b", "-> a"), ("c", "-> a")]);
        assert!(large.unwrap_err().to_string().contains("too large"));
    }
}
