//! What every confined program may read: the system's programs and libraries, and the toolchain.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs::File, io::Read};

use crate::machine::{RUNTIMES, is_build_tool};
use crate::os::{self, children};

const SYSTEM_PREFIXES: [&str; 3] = ["/", "/usr", "/usr/local"];

/// The folders of an installation that hold programs and their data. Only these are readable,
/// because credentials may lie beside them, as in `etc` or `.cargo/credentials.toml`.
const PARTS: [&str; 9] = [
    "bin", "sbin", "games", "lib", "lib32", "lib64", "libexec", "include", "share",
];
/// The same for tools with a layout of their own.
const OWN_PARTS: [(&str, &[&str]); 4] = [
    ("go", &["pkg", "src", "go.env", "VERSION"]),
    ("nim", &["config"]),
    // Debian's lead into `/etc`. The rest of `conf` may hold the passwords for remote management.
    (
        "java",
        &[
            "release",
            "lib/jvm.cfg",
            "conf/logging.properties",
            "conf/security/java.security",
        ],
    ),
    (
        "dotnet",
        &["host", "packs", "sdk", "sdk-manifests", "shared"],
    ),
];

/// What the loader, compilers and engines ask about the machine.
const SYSTEM_FILES: &[&str] = &[
    "/nix/store",
    "/gnu/store",
    "/etc/alternatives",
    "/etc/clang",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/localtime",
    "/etc/os-release",
    "/etc/debian_version",
    "/dev/random",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/loadavg",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/sys/vm/overcommit_memory",
    "/sys/devices/system/cpu",
    "/sys/devices/system/node",
    "/sys/kernel/mm/transparent_hugepage",
];

/// The user's folders, as the environment gives them.
#[derive(Debug)]
pub struct UserPaths {
    pub home: Option<PathBuf>,
    pub rustup_home: Option<PathBuf>,
    pub search_path: Vec<PathBuf>,
}

/// What is readable, and what that leaves of `PATH`.
#[derive(Debug, Default)]
pub struct Readable {
    /// Canonical paths, none of them inside another.
    pub paths: BTreeSet<PathBuf>,
    pub search_path: Vec<PathBuf>,
    /// Whether a tool on `PATH` cannot run confined, so that a later one or none takes its place.
    pub skips_a_shim: bool,
}

impl UserPaths {
    pub fn of_this_process() -> Self {
        let home = env::home_dir().and_then(|home| dunce::canonicalize(&home).ok());
        let rustup_home = env::var_os("RUSTUP_HOME").map(PathBuf::from);
        let rustup_home = rustup_home.or_else(|| Some(home.as_ref()?.join(".rustup")));
        Self {
            home,
            rustup_home: rustup_home.and_then(|folder| dunce::canonicalize(&folder).ok()),
            search_path: os::search_path(),
        }
    }

    /// Whether `folder` holds the user's own things, and not just one toolchain.
    fn is_personal(&self, folder: &Path) -> bool {
        let is_home = |home: &PathBuf| home.starts_with(folder) || folder == home.join(".local");
        self.home.as_ref().is_some_and(is_home)
    }
}

impl Readable {
    /// Finds the toolchain. `also` is what the user has allowed besides.
    pub fn find(user: &UserPaths, also: &[PathBuf]) -> Self {
        let mut readable = Self::default();
        readable.add(also);
        readable.add(SYSTEM_FILES);
        for prefix in SYSTEM_PREFIXES {
            readable.add_parts(prefix.as_ref());
        }
        // Debian's Python links to this file, and complains at every start if it cannot read it.
        let pythons = children("/etc".as_ref()).filter(|it| name(it).starts_with("python3"));
        readable.add(pythons.map(|folder| folder.join("sitecustomize.py")));
        if let Some(rustup) = &user.rustup_home {
            readable.add([rustup.join("settings.toml"), rustup.join("toolchains")]);
            readable.add(children(&rustup.join("toolchains")));
        }
        for folder in &user.search_path {
            let tools = children(folder).filter(|path| is_tool(path));
            let (shims, tools): (Vec<_>, Vec<_>) = tools.partition(|path| is_shim(path));
            readable.skips_a_shim |= !shims.is_empty();
            for tool in tools.iter().flat_map(dunce::canonicalize) {
                readable.add_installation(&tool, user);
            }
            // Other folders leave `PATH`, because `make` gives up at a program that it may not
            // run, even if a later folder has it too.
            let is_open =
                dunce::canonicalize(folder).is_ok_and(|to| readable.covering(&to).is_some());
            if is_open || !tools.is_empty() {
                readable.search_path.push(folder.clone());
            }
        }
        readable
    }

    /// The readable path that is `path` or has it inside.
    pub fn covering<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().find(|above| self.paths.contains(*above))
    }

    fn add_installation(&mut self, tool: &Path, user: &UserPaths) {
        self.add([tool]);
        let Some(folder) = tool.parent() else { return };
        let prefix = folder.parent().filter(|_| folder.ends_with("bin"));
        let prefix = prefix.unwrap_or(folder);
        if user.is_personal(prefix) || SYSTEM_PREFIXES.map(Path::new).contains(&prefix) {
            return;
        }
        self.add_parts(prefix);
        for (_, parts) in OWN_PARTS.iter().filter(|(name, _)| tool.ends_with(name)) {
            self.add(parts.iter().map(|part| prefix.join(part)));
        }
    }

    fn add_parts(&mut self, prefix: &Path) {
        self.add(PARTS.map(|part| prefix.join(part)));
        // A compiler's own headers and binutils, as in `x86_64-conda-linux-gnu`.
        let target = format!("{}-", env::consts::ARCH);
        let is_target = |path: &PathBuf| name(path).starts_with(&target);
        self.add(children(prefix).filter(is_target));
    }

    fn add(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        for path in paths.into_iter().flat_map(dunce::canonicalize) {
            if self.covering(&path).is_none() {
                self.paths.retain(|inner| !inner.starts_with(&path));
                self.paths.insert(path);
            }
        }
    }
}

fn is_tool(path: &Path) -> bool {
    is_build_tool(name(path)) && path.is_file()
}

/// Whether it is a runtime that needs files of the user's: the script of a version manager such as
/// pyenv, or one in a virtual or conda environment, which may hold private packages.
fn is_shim(tool: &Path) -> bool {
    let is_script = || {
        let mut start = [0; 2];
        let read = File::open(tool).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && &start == b"#!"
    };
    let mut markers = ["../pyvenv.cfg", "../conda-meta"].into_iter();
    RUNTIMES.contains(&name(tool))
        && (is_script() || markers.any(|it| tool.with_file_name(it).exists()))
}

fn name(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str());
    name.unwrap_or_default()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn toolchains_under_the_home_directory_are_readable_but_nothing_beside_them() {
        let open = [
            ".cargo/bin/cargo",
            ".rustup/settings.toml",
            ".rustup/toolchains/stable/bin/rustc",
            ".local/bin/ninja",
            "llvm/bin/clang-19",
            "llvm/lib/libLLVM.so",
            "zig/zig",
            "zig/lib/std.zig",
            "jdk/bin/java",
            "jdk/conf/security/java.security",
        ];
        let closed = [
            ".cargo/credentials.toml",
            ".cargo/config.toml",
            ".cargo/registry/cache",
            ".local/bin/backup.sh",
            ".local/share/keyrings/login",
            "llvm/etc/settings",
            "scripts/deploy.sh",
            "lib/notes",
            "jdk/conf/management/jmxremote.password",
            "venv/pyvenv.cfg",
            "venv/bin/python3",
            "venv/lib/mine.py",
            "conda/conda-meta/history",
            "conda/bin/python3",
            "conda/lib/mine.py",
        ];
        let root = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(root.path()).unwrap();
        for file in open.iter().chain(&closed).map(|file| home.join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        let folders = [
            ".cargo/bin",
            ".local/bin",
            "llvm/bin",
            "zig",
            "jdk/bin",
            "venv/bin",
            "conda/bin",
            "scripts",
            "",
        ];
        let user = UserPaths {
            home: Some(home.clone()),
            rustup_home: Some(home.join(".rustup")),
            search_path: folders.map(|folder| home.join(folder)).into(),
        };
        let readable = Readable::find(&user, &[]);
        for file in open.iter().chain(&closed) {
            let is_readable = readable.covering(&home.join(file)).is_some();
            assert_eq!(is_readable, open.contains(file), "{file}");
        }
        assert_eq!(readable.search_path, user.search_path[..5]);
        assert!(readable.skips_a_shim);
    }
}
