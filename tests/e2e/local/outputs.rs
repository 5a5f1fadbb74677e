//! The files that commands write: whole or not at all, and never over an input.

use std::fs::{self, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Stdio;

use super::toy::{START_POSITION, Toy};
use crate::support::{Team, Workspace, engine, self_play, tags, wait_until, word};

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
fn an_output_is_never_an_input_or_another_output() {
    let toy = Toy::in_c();
    let workspace = &toy.workspace;
    toy.write("elomill.toml", "[presets.own]\nbook = 'own.epd'\n");
    toy.write("own.epd", START_POSITION);
    toy.commit("Add a preset\n\nBench: 1000");
    toy.write_patch("a.patch", "1000", "2000");
    toy.write_patch("b.patch", "1000", "3000");
    workspace.write("test.toml", "name = 'x'");
    workspace.write("net", "weights");
    workspace.write("params", "Aggression, int, 5, 0, 10, 1, 0.002");
    let script = format!("#!/bin/sh\n[ $# != 0 ] || exec {}\n", word(engine()));
    let engine = workspace.write("engine", script);
    fs::set_permissions(engine, Permissions::from_mode(0o755)).unwrap();
    symlink("start.epd", workspace.path("soft")).unwrap();
    symlink("both", workspace.path("dangling")).unwrap();
    fs::hard_link(workspace.path("start.epd"), workspace.path("hard")).unwrap();
    let engines = "--dev-cmd ../engine --base-cmd ../engine";
    toy.test(&format!("{engines} --max-moves 1")).with_code(0);

    for (line, output) in [
        ("test --book ../start.epd --pgn", "../start.epd"),
        ("test --book ../start.epd --pgn", "../toy/../soft"),
        ("test --book ../soft --pgn", "../hard"),
        ("test --then book=../start.epd --pgn", "../start.epd"),
        ("test --preset own --pgn", "own.epd"),
        ("test --pgn", "elomill.toml"),
        ("test --pgn", "toy.c"),
        ("test ../test.toml --pgn", "../test.toml"),
        ("test --dev-patch ../a.patch --pgn", "../a.patch"),
        ("test --base-cmd ../engine --pgn", "../engine"),
        ("test --network ../net --pgn", "../net"),
        ("test --option EvalFile=../net --pgn", "../net"),
        ("race ../a.patch ../b.patch --pgn", "../b.patch"),
        ("tune --params ../params --pgn", "../params"),
        ("datagen --pgn ../dangling --out", "../both"),
        ("test --pgn", "../data/elomill.db"),
        ("resume 1 --pgn", "../engine"),
        ("export 1 --out", "../data/local.token"),
        ("export 1 --out", "../data/blobs/new"),
    ] {
        let content = || fs::read(workspace.path("toy").join(output)).ok();
        let before = content();
        // A test that is wrongly accepted must not last long.
        let limit = if line.starts_with("test") {
            "--games 2"
        } else {
            ""
        };
        let run = toy.run(&format!("{line} {output} {limit}")).with_code(2);
        run.saying(&format!("writing {output} would overwrite"));
        assert!(content() == before, "{line} {output}");
    }
    assert_eq!(workspace.json("list").as_array().unwrap().len(), 1);
    toy.test("--pgn ../data/games.pgn").with_code(0);
}

#[test]
fn pgn_as_json_is_one_string_that_is_printed_a_page_at_a_time() {
    let (workspace, pgn) = played(r#"--games 404 --max-moves 1 --name 'a "\é" b'"#);
    assert_eq!(tags(&pgn, "Round").len(), 404);
    let expected = serde_json::json!({ "id": 1, "pgn": pgn });
    let printed = workspace.run("pgn 1 --json").with_code(0).stdout;
    assert!(printed == format!("{expected:#}\n"));

    // The first page is more than a pipe holds, so the second has not been asked for yet.
    let mut team = Team::on(workspace, "");
    let line = format!("pgn 1 --json --server {}", team.address);
    let mut command = team.workspace.command(&line);
    command.stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut pipe = child.stdout.take().unwrap();
    pipe.read_exact(&mut [0; 30]).unwrap();
    team.kill();
    let rest = io::read_to_string(pipe).unwrap();
    assert_eq!(rest.matches("[Round ").count(), 400);
    assert_eq!(child.wait().unwrap().code(), Some(3));
}
