//! A git repository with a tiny engine, whose bench tells which source it was built from.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Finished, Running, Workspace};

pub const START_POSITION: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -\n";

/// The engine is in `toy`, and the other files of a test lie beside that.
pub struct Toy {
    pub workspace: Workspace,
}

impl Toy {
    /// A C engine with a Makefile, whose bench on `main` is 1000.
    pub fn in_c() -> Self {
        let toy = Self::empty();
        toy.write("toy.c", include_str!("toy_engine.c"));
        toy.write("Makefile", "all:\n\t$(CC) -Ivendor toy.c -o $(EXE)\n");
        toy.set_nodes("1000");
        toy.commit("Start\n\nBench: 1,000");
        toy
    }

    /// A Cargo project with no Makefile, whose bench is 4242.
    pub fn in_rust() -> Self {
        let toy = Self::empty();
        toy.write("src/main.rs", include_str!("toy_engine.rs"));
        toy.write(
            "Cargo.toml",
            "[package]\nname = \"toy\"\nedition = \"2021\"\n",
        );
        toy.commit("Start\n\nBench: 4242");
        toy
    }

    fn empty() -> Self {
        let workspace = Workspace::new();
        workspace.write("start.epd", START_POSITION);
        git(&workspace.path(""), "init --initial-branch main toy");
        Self { workspace }
    }

    pub fn write(&self, name: &str, text: &str) {
        self.workspace.write(&format!("toy/{name}"), text);
    }

    pub fn set_nodes(&self, nodes: &str) {
        self.write("nodes.h", &format!("#define NODES {nodes}\n"));
    }

    /// Writes a patch that changes the bench.
    pub fn write_patch(&self, name: &str, from: &str, to: &str) {
        let header = "--- a/nodes.h\n+++ b/nodes.h\n@@ -1 +1 @@";
        let patch = format!("{header}\n-#define NODES {from}\n+#define NODES {to}\n");
        self.workspace.write(name, patch);
    }

    pub fn git(&self, line: &str) -> String {
        git(&self.workspace.path("toy"), line)
    }

    pub fn commit(&self, message: &str) {
        self.git("add --all");
        self.git(&format!("commit -m '{message}'"));
    }

    /// Runs `elomill test` for one pair from within the repository.
    pub fn test(&self, flags: &str) -> Finished {
        let book = if flags.contains("--book") {
            ""
        } else {
            "--book ../start.epd"
        };
        self.run(&format!("test {book} --nodes 1 --games 2 --json {flags}"))
    }

    /// Runs `elomill` from within the repository.
    pub fn run(&self, line: &str) -> Finished {
        let mut command = self.workspace.command(line);
        command.current_dir(self.workspace.path("toy"));
        Running::start(command).finish()
    }

    /// The benches of dev and base in a test that must be played to its end.
    #[track_caller]
    pub fn benches(&self, flags: &str) -> [Value; 2] {
        let test = self.test(flags).with_code(0).json();
        assert_eq!(test["draws"], 2);
        ["dev", "base"].map(|side| test["bench"][side].clone())
    }
}

/// Runs git without the user's configuration, and returns its output.
pub fn git(folder: &Path, line: &str) -> String {
    let mut command = Command::new("git");
    command
        .current_dir(folder)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
        .args(["-c", "protocol.file.allow=always"])
        .args(shlex::split(line).unwrap());
    Running::start(command).finish().with_code(0).stdout
}
