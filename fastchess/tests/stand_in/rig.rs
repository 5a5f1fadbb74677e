//! Runs command lines in a folder of their own.

use std::fs::{self, File};
use std::sync::Arc;

use regex_lite::Regex;
use tempfile::TempDir;

use crate::scripted::{Script, ScriptedEngine};

/// Against [`loser`], it mates with either colour.
pub fn winner() -> Script {
    Script::playing("e2e4 e7e5 d2d4 d8h4 d1h5")
}

pub fn loser() -> Script {
    Script::playing("f2f3 f7f6 g2g4 g7g5")
}

pub struct Rig {
    folder: TempDir,
    /// They are named A, B and so on.
    pub engines: Vec<ScriptedEngine>,
}

pub struct Run {
    pub succeeded: bool,
    pub out: String,
}

impl Rig {
    pub fn new(scripts: &[Script]) -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            engines: scripts.iter().map(Script::install).collect(),
        }
    }

    /// Runs the engines with `flags`, in which `@` stands for the folder.
    pub fn run(&self, flags: &str) -> Run {
        let named = self.engines.iter().zip('A'..);
        let engines = named.flat_map(|(engine, name)| {
            [
                "-engine".into(),
                format!("cmd={}", engine.program().display()),
                format!("name={name}"),
                "nodes=1".into(),
            ]
        });
        let flags = shlex::split(&format!(
            "-config outname=@saved -pgnout file=@pgn append=false {flags}"
        ))
        .unwrap();
        let folder = format!("{}/", self.folder.path().display());
        let args = engines.chain(flags.iter().map(|flag| flag.replace('@', &folder)));
        let out = File::create(self.folder.path().join("out")).unwrap();
        let succeeded = elomill_fastchess::run(args.map(Into::into), out, Arc::default());
        Run {
            succeeded,
            out: self.read("out").replace(&folder, "@"),
        }
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// The PGN, with every digit of a date or a time as 0.
    pub fn pgn(&self) -> String {
        let times = Regex::new(r#"\d\.\d{3}s|(Date|Time|Duration) ".*""#).unwrap();
        let zeroed = |found: &regex_lite::Captures| {
            found[0].replace(char::is_numeric, "0").replace(" -", " +")
        };
        times.replace_all(&self.read("pgn"), zeroed).into_owned()
    }
}

impl Run {
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.out.contains(text), "{text:?} is not in:\n{}", self.out);
        self
    }
}

/// The first group of each match of `pattern`, with spaces between them.
pub fn found(pattern: &str, text: &str) -> String {
    let pattern = Regex::new(pattern).unwrap();
    let groups = pattern.captures_iter(text).map(|found| found[1].to_owned());
    groups.collect::<Vec<_>>().join(" ")
}
