//! Finding the local files that can change a game.

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use elomill_arena::{EngineOption, Side, Sides};
use elomill_proto::{Contestant, Invalid, Launch, Location, Pin, Setup};

use super::{labels, launch::possible_paths};
use crate::os;

/// Networks, libraries, scripts and settings: what an engine reads, and does not write as it plays.
const INPUT_EXTENSIONS: [&str; 17] = [
    "bin", "cfg", "config", "dll", "dylib", "ini", "jar", "js", "net", "network", "nn", "nnue",
    "onnx", "pb", "py", "so", "weights",
];
/// A file of one of these kinds may as well be a log, so it counts only if its name has one of the words below.
const TEXT_EXTENSIONS: [&str; 6] = ["csv", "dat", "json", "toml", "txt", "yaml"];
const INPUT_WORDS: [&str; 6] = ["book", "config", "eval", "net", "param", "weight"];

/// What has been read so far, so that all tests of a series have the same pins.
#[derive(Default)]
pub struct Pins {
    hashed: RefCell<BTreeMap<PathBuf, Pin>>,
    /// Each executable with the files that it uses.
    programs: RefCell<BTreeMap<PathBuf, BTreeSet<PathBuf>>>,
}

impl Pins {
    /// Adds to `pins` each local file of `setup` that has none.
    pub fn add(
        &self,
        setup: &Setup,
        launches: &Sides<Launch>,
        pins: &mut Vec<Pin>,
    ) -> Result<(), Invalid> {
        let tables = setup
            .tablebases
            .iter()
            .filter_map(|table| match table.location() {
                Location::Local(path) => path.parent().map(Path::to_owned),
                Location::Blob(_) => None,
            });
        let mut paths: BTreeSet<_> = tables.collect();
        for side in Side::BOTH {
            paths.extend(self.files_of(&setup.engines[side], &launches[side]));
        }
        paths.retain(|path| pins.iter().all(|pin| pin.path != *path));
        let mut hashed = self.hashed.borrow_mut();
        for path in paths {
            if !hashed.contains_key(&path) {
                let pin = Pin::of(&path).map_err(|error| {
                    Invalid::new(
                        "local file",
                        format!("cannot read {}: {error}", path.display()),
                    )
                })?;
                hashed.insert(path.clone(), pin);
            }
            pins.push(hashed[&path].clone());
        }
        Ok(())
    }

    fn files_of(&self, engine: &Contestant, launch: &Launch) -> BTreeSet<PathBuf> {
        let program = engine.program.local_executable();
        let mut programs = self.programs.borrow_mut();
        let mut files = program.map_or_else(BTreeSet::new, |program| {
            let known = programs.entry(program.to_owned());
            known.or_insert_with(|| files_used_by(program)).clone()
        });
        // A local executable runs in its own folder, unless it is given another.
        let folder = (launch.local_dir().map(PathBuf::as_path)).or(program.and_then(Path::parent));
        let folder = folder
            .filter(|_| launch.files.is_empty())
            .unwrap_or(Path::new(""));
        let named = possible_paths(launch).map(|word| folder.join(word));
        for path in named.filter(|it| it.is_absolute() && it.is_file()) {
            files.extend(files_used_by(&path));
        }
        let has_tables = |path: &PathBuf| Pin::tables_in(path).is_ok_and(|it| !it.is_empty());
        let options = engine.options.iter().filter(|it| may_name_input(it));
        for value in options.filter_map(|it| it.value.as_ref()) {
            let file = Some(folder.join(value)).filter(|path| path.is_file());
            let folders = env::split_paths(value).map(|path| folder.join(path));
            let found = file.into_iter().chain(folders.filter(has_tables));
            files.extend(found.filter(|path| path.is_absolute()));
        }
        files
    }
}

/// Whether its value may be a file that the engine reads. A log file is written, not read.
pub fn may_name_input(option: &EngineOption) -> bool {
    let name = elomill_arena::fold(&option.name);
    let is_log = name.ends_with("log")
        || ["debug", "logfile", "logpath"]
            .iter()
            .any(|it| name.contains(it));
    !is_log && option.value.as_ref().is_some_and(|it| !it.is_empty())
}

/// The networks and other inputs that `program` seems to read.
pub fn inputs_of(program: &Path) -> BTreeSet<PathBuf> {
    let mut files = files_used_by(program);
    files.retain(|file| file != program && is_input(file));
    files
}

/// `program`, the inputs that it names, and the same for each program that it runs as a script.
/// The rest of its folder cannot be pinned, since logs, games and sources change there.
fn files_used_by(program: &Path) -> BTreeSet<PathBuf> {
    let (mut files, mut unread) = (BTreeSet::new(), vec![program.to_owned()]);
    let mut seen = BTreeSet::new();
    while let Some(file) = unread.pop() {
        let is_script = file.extension().is_some_and(|it| it == "py" || it == "js");
        // Paths are made canonical, or a script that names itself through `..` would loop for ever.
        let is_new = seen.insert(dunce::canonicalize(&file).unwrap_or_else(|_| file.clone()));
        files.insert(file.clone());
        if is_new && (is_script || os::is_executable(&file)) {
            unread.extend(files_named_in(&file).unwrap_or_default());
        }
    }
    files
}

/// None if it cannot be read, which its own pin then reports.
fn files_named_in(program: &Path) -> Option<Vec<PathBuf>> {
    let (folder, bytes) = (program.parent()?, fs::read(program).ok()?);
    let text = LazyCell::new(|| String::from_utf8_lossy(&bytes));
    let is_named = |path: &PathBuf| text.contains(&labels::file_name(path));
    let beside = fs::read_dir(folder).into_iter().flatten().flatten();
    let beside = beside.map(|entry| entry.path());
    let mut files: Vec<_> = beside.filter(|it| is_input(it) && is_named(it)).collect();
    if bytes.starts_with(b"#!") {
        for word in text.lines().filter_map(os::split_words).flatten() {
            // A script usually finds its own folder by an expansion, as in `$(dirname "$0")/engine`.
            let path = folder.join(match word.split_once('/') {
                Some((start, rest)) if start.contains('$') => rest,
                _ => &word,
            });
            if os::is_executable(&path) || is_input(&path) {
                files.push(path.components().collect());
            }
        }
    }
    Some(files)
}

fn is_input(path: &Path) -> bool {
    let name = labels::file_name(path).to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
    let has_input_word = INPUT_WORDS.iter().any(|word| stem.contains(word));
    (INPUT_EXTENSIONS.contains(&extension)
        || TEXT_EXTENSIONS.contains(&extension) && has_input_word)
        && path.is_file()
}
