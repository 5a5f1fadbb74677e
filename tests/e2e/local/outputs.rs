//! The files that commands write: whole or not at all, and never over an input.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::toy::Toy;
use crate::support::{Team, Workspace, self_play, tags, wait_until};

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// Has test 1, and gives its PGN.
fn played(flags: &str) -> (Workspace, String) {
    let workspace = Workspace::new();
    workspace.json(&format!("test {} --depth 1 {flags}", self_play()));
    let pgn = workspace.run("pgn 1").with_code(0).stdout;
    (workspace, pgn)
}

#[test]
fn a_write_that_fails_half_way_leaves_the_earlier_file_and_no_other() {
    let (workspace, pgn) = played("--games 4");
    assert!(pgn.len() > 1024);
    let team = Team::on(workspace, "");
    let (workspace, server) = (&team.workspace, &team.address);
    let earlier = workspace.write("out/games.pgn", "earlier");
    let small_disk = "trap '' XFSZ; ulimit -f 1";
    for line in [
        format!("export 1 --server {server} --out out/games.pgn"),
        format!("export 1 --server {server} --out out/new.pgn"),
        "resume 1 --pgn out/games.pgn >/dev/null".to_owned(),
    ] {
        let run = workspace.start_in_shell(small_disk, &line).finish();
        run.with_code(2).saying("File too large");
        assert_eq!(read(&earlier), "earlier");
        assert_eq!(fs::read_dir(workspace.path("out")).unwrap().count(), 1);
    }

    let toy = Toy::in_c();
    let prelude = format!("cd toy; {small_disk}");
    let run = toy.workspace.start_in_shell(&prelude, "init").finish();
    run.with_code(2).saying("File too large");
    assert_eq!(toy.git("status --short"), "");
}

#[test]
fn links_modes_pipes_and_descriptors_stay_what_they_are() {
    let (workspace, pgn) = played("--games 2 --max-moves 5");
    let shell = |prelude: &str, line: &str| {
        let run = workspace.start_in_shell(prelude, line).finish();
        run.with_code(0).stdout
    };
    let private = workspace.write("private", "earlier");
    fs::set_permissions(&private, Permissions::from_mode(0o600)).unwrap();
    for (target, mode) in [("private", 0o600), ("new", 0o640)] {
        let link = workspace.path(&format!("{target}.pgn"));
        symlink(target, &link).unwrap();
        shell("umask 027", &format!("export 1 --out {target}.pgn"));
        assert!(link.is_symlink());
        assert_eq!(read(workspace.path(target)), pgn);
        assert_eq!(link.metadata().unwrap().permissions().mode() & 0o777, mode);
    }

    let printed = shell("echo earlier", "export 1 --format pgn --out /dev/stdout");
    assert_eq!(printed, format!("earlier\n{pgn}"));
    shell(
        "echo earlier >log",
        "export 1 --format pgn --out /dev/fd/3 3>>log",
    );
    assert_eq!(read(workspace.path("log")), printed);

    let reader = "mkfifo pipe; { cat pipe >part; mv part piped; } &";
    shell(reader, "resume 1 --pgn pipe");
    wait_until("the pipe is read", || workspace.path("piped").exists());
    assert_eq!(read(workspace.path("piped")), pgn);
    shell("", "resume 1 --pgn /dev/null --out /dev/null");
}

#[test]
fn pgn_as_json_joins_its_pages_into_one_string() {
    let (workspace, pgn) = played(r#"--games 404 --max-moves 1 --name 'a "\é" b'"#);
    assert_eq!(tags(&pgn, "Round").len(), 404);
    let expected = serde_json::json!({ "id": 1, "pgn": pgn });
    let printed = workspace.run("pgn 1 --json").with_code(0).stdout;
    assert!(printed == format!("{expected:#}\n"));
}
