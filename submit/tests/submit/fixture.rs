//! Repositories to submit from, and ways to look at what comes out.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use elomill_arena::Side;
use elomill_model::Spec;
use elomill_model::compat::Work;
use elomill_proto::{BlobStore, Build, Location, Program};
use elomill_submit::compat::prepare_work;
use elomill_submit::{Placement, Settings, SubmitError, WorkRequest};
use tempfile::TempDir;

pub const MAKEFILE: &str = "all:\n\tcc main.c -o $(EXE)\n";
pub const TWO_OPENINGS: &str = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -\n\
                                rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq -\n";

pub type Flags<'a> = &'a [(&'a str, &'a str)];

/// A folder called `toy`, in a temporary one that also has a small book.
pub struct Folder {
    pub path: PathBuf,
    parent: TempDir,
}

/// A prepared test with its blobs.
pub struct Prepared {
    pub spec: Spec,
    pub warnings: Vec<String>,
    pub blobs: BlobStore,
    _folder: TempDir,
}

impl Folder {
    pub fn empty() -> Self {
        let parent = tempfile::tempdir().unwrap();
        let path = parent.path().join("toy");
        fs::create_dir(&path).unwrap();
        fs::write(parent.path().join("two.epd"), TWO_OPENINGS).unwrap();
        Self { path, parent }
    }

    /// A repository whose `main` has one commit of these files.
    pub fn repository(files: &[(&str, &str)]) -> Self {
        let folder = Self::empty();
        folder.git(&["init", "-q", "-b", "main"]);
        for (path, content) in files {
            folder.write(path, content);
        }
        folder.commit("Start\n\nBench: 1,000");
        folder
    }

    pub fn engine() -> Self {
        Self::repository(&[("Makefile", MAKEFILE), ("main.c", "one\n")])
    }

    pub fn cloned(&self) -> Self {
        let clone = Self::empty();
        clone.git(&["clone", "-q", self.text(), "."]);
        clone
    }

    pub fn text(&self) -> &str {
        self.path.to_str().unwrap()
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.text())
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn write_executable(&self, path: &str, content: &str) {
        fs::set_permissions(self.write(path, content), PermissionsExt::from_mode(0o755)).unwrap();
    }

    pub fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        git.args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.invalid",
        ]);
        git.args([
            "-c",
            "protocol.file.allow=always",
            "-c",
            "maintenance.auto=false",
        ]);
        let output = git.args(args).current_dir(&self.path).output().unwrap();
        assert!(output.status.success(), "{args:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"]).trim().to_owned()
    }

    pub fn settings(&self, flags: Flags<'_>) -> Settings {
        let mut settings = Settings::default();
        for (key, value) in flags {
            settings.set(key, value, &self.path).unwrap();
        }
        settings
    }

    /// Prepares a test of this folder, with the small book.
    pub fn try_prepare(
        &self,
        settings: Settings,
        placement: Placement,
    ) -> Result<Prepared, SubmitError> {
        let book = self.parent.path().join("two.epd");
        let usual = self.settings(&[("repo", "."), ("book", book.to_str().unwrap())]);
        Prepared::new(settings.over(usual), placement)
    }

    pub fn prepare(&self, flags: Flags<'_>) -> Prepared {
        self.try_prepare(self.settings(flags), Placement::Local)
            .unwrap()
    }

    pub fn prepare_remote(&self, flags: Flags<'_>) -> Prepared {
        self.try_prepare(self.settings(flags), Placement::Remote)
            .unwrap()
    }

    pub fn refusal(&self, flags: Flags<'_>) -> String {
        let result = self.try_prepare(self.settings(flags), Placement::Local);
        result.err().expect("it should be refused").to_string()
    }
}

impl Prepared {
    pub fn new(settings: Settings, placement: Placement) -> Result<Self, SubmitError> {
        let folder = tempfile::tempdir().unwrap();
        let blobs = BlobStore::open(folder.path()).unwrap();
        let prepared = prepare_work(WorkRequest::Test, settings, placement, &blobs, None)?;
        let Work::Test(spec) = prepared.work else {
            panic!("it should be a single test");
        };
        for location in spec.setup.locations() {
            match location {
                Location::Blob(digest) => assert!(blobs.holds_intact(digest)),
                Location::Local(path) => assert!(path.is_file() && placement == Placement::Local),
            }
        }
        Ok(Self {
            spec: *spec,
            warnings: prepared.warnings,
            blobs,
            _folder: folder,
        })
    }

    pub fn build(&self, side: Side) -> &Build {
        match &self.spec.setup.engines[side].program {
            Program::Build(build) => build,
            Program::Executable(input) => panic!("{input:?} is not built"),
        }
    }

    /// The snapshot's files. An executable's name ends in `*`, and a link's in `@`.
    pub fn files(&self, side: Side) -> BTreeMap<String, String> {
        let file = File::open(self.blobs.path(self.build(side).snapshot)).unwrap();
        let mut archive = tar::Archive::new(zstd::Decoder::new(file).unwrap());
        let entries = archive.entries().unwrap().map(|entry| {
            let mut entry = entry.unwrap();
            let path = entry.path().unwrap().display().to_string();
            if let Some(target) = entry.link_name().unwrap() {
                return (path + "@", target.display().to_string());
            }
            let mut content = String::new();
            entry.read_to_string(&mut content).unwrap();
            let is_executable = entry.header().mode().unwrap() & 0o100 != 0;
            (path + if is_executable { "*" } else { "" }, content)
        });
        entries.collect()
    }

    pub fn names(&self, side: Side) -> Vec<String> {
        self.files(side).into_keys().collect()
    }

    pub fn limit(&self, side: Side) -> String {
        self.spec.setup.engines[side].limit.to_string()
    }

    pub fn options(&self, side: Side) -> Vec<String> {
        let options = self.spec.setup.engines[side].options.iter();
        let options = options.map(|option| match &option.value {
            Some(value) => format!("{}={value}", option.name),
            None => option.name.clone(),
        });
        options.collect()
    }

    pub fn warns(&self, words: &str) -> bool {
        self.warnings.iter().any(|warning| warning.contains(words))
    }
}

/// Two different executables in a folder that is no repository, and the flags that name them.
pub fn executables() -> (Folder, Settings) {
    let folder = Folder::empty();
    folder.write_executable("new", "#!/bin/sh\n# new\n");
    folder.write_executable("old", "#!/bin/sh\n# old\n");
    let settings = folder.settings(&[("dev-cmd", "./new"), ("base-cmd", "./old")]);
    (folder, settings)
}

pub fn utf16(text: &str) -> Vec<u8> {
    let units = [0xFEFF].into_iter().chain(text.encode_utf16());
    units.flat_map(u16::to_le_bytes).collect()
}

/// Every file under `folder`, with its content.
pub fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            all.extend(contents(&path));
        } else {
            all.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    all
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}
