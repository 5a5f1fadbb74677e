//! Holding a test part-way through, whatever the speed of the machine.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use super::{Workspace, engine, word};

/// This repository's engine with no bench, behind a script that holds back a search.
pub struct Gate {
    script: PathBuf,
}

impl Gate {
    /// Lets this many games through, and no more until it is opened.
    pub fn after(games: u32, workspace: &Workspace, name: &str) -> Self {
        let text = format!(
            r#"#!/bin/sh
[ $# = 0 ] || exit
is_shut() {{ [ ! -e "$0.open" ] && [ $(wc -l <"$0.games") -gt {games} ]; }}
while read -r line; do
    case $line in
    ucinewgame) is_new=yes ;;
    go*)
        [ -z "$is_new" ] || echo >>"$0.games"
        while [ -n "$is_new" ] && is_shut; do sleep 0.05; done
        is_new= ;;
    esac
    echo "$line"
done | {}
"#,
            word(engine())
        );
        let script = workspace.write(name, text);
        fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
        Self { script }
    }

    /// The flags for repeatable games, one at a time, in which dev is behind the gate.
    pub fn flags(&self) -> String {
        format!(
            "--dev-cmd {} --base-cmd {} --hash 1 --seed 1 --concurrency 1 --move-timeout 600",
            word(&self.script),
            word(engine())
        )
    }

    pub fn open(&self) {
        fs::write(self.script.with_extension("open"), "").unwrap();
    }
}
