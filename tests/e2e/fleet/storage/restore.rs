//! A database that is lost, and backups of it.

use std::fs;

use super::{contents, copy, released_data};
use crate::fleet::fixture::{MATE, submit};
use crate::fleet::puppet::{Puppet, team_with_test, won};
use crate::support::{Team, Workspace};

const EVERY_WAY_IN: [&str; 4] = [
    "serve --listen 127.0.0.1:0",
    "list",
    "token create --role worker",
    "backup refused",
];

#[track_caller]
fn assert_refused_untouched(workspace: &Workspace, why: &str) {
    let database = || {
        let mut files = contents(&workspace.path("data"));
        files.retain(|path, _| path.to_string_lossy().contains("elomill.db"));
        files
    };
    let before = database();
    for command in EVERY_WAY_IN {
        workspace.run(command).with_code(2).saying(why);
        assert!(database() == before, "`{command}` changed it");
    }
}

/// Puts the folder `backup` in the place of the coordinator's, as the manual says.
fn restore(team: &mut Team) {
    team.kill();
    fs::remove_dir_all(team.workspace.path("data")).unwrap();
    copy(&team.workspace.path("backup"), &team.workspace.path("data"));
    team.serve();
}

fn new_test(team: &Team) -> u64 {
    submit(team, MATE, "--movetime 1 --max-moves 1 --games 4");
    team.workspace.json("list")[0]["id"].as_u64().unwrap()
}

#[test]
fn a_used_folder_without_its_database_is_refused() {
    let workspace = Workspace::new();
    workspace.run("token create --role worker").with_code(0);
    for workspace in [workspace, released_data()] {
        let advice = "To restore a backup, move this folder away";
        workspace.write("data/elomill.db", [7; 8192]);
        assert_refused_untouched(&workspace, &format!("(file is not a database). {advice}"));
        let database = workspace.write("data/elomill.db", "");
        assert_refused_untouched(&workspace, &format!("elomill.db is empty. {advice}"));
        fs::remove_file(database).unwrap();
        assert_refused_untouched(&workspace, &format!("elomill.db is missing. {advice}"));
    }
}

#[test]
fn a_database_that_is_copied_beside_the_log_of_another_is_refused() {
    let mut team = team_with_test("", "--games 4");
    let data = team.workspace.path("data");
    for name in ["fresh", "opened"] {
        team.workspace.run(&format!("backup {name}")).with_code(0);
    }
    team.workspace.run("list --data opened").with_code(0);
    team.kill();
    team.workspace.run("list").with_code(0);
    copy(&data, &team.workspace.path("by-hand"));
    team.serve();
    Puppet::join(&team, "worker", 2).play_on(&won());
    team.kill();

    for backup in ["fresh/.", "by-hand/elomill.db", "opened/."] {
        copy(&team.workspace.path(backup), &data);
        assert_refused_untouched(
            &team.workspace,
            "elomill.db-wal belongs to another database",
        );
    }
    // Release 0.1.0 left nothing beside its log that tells whose it is.
    let released = released_data();
    copy(&data.join("elomill.db-wal"), &released.path("data"));
    assert_refused_untouched(&released, "elomill.db-wal belongs to another database");
}

#[test]
fn a_backup_names_a_damaged_blob_and_holds_all_else() {
    let workspace = released_data();
    let mut blobs = contents(&workspace.path("data/blobs"));
    let (damaged, mut content) = blobs.pop_first().unwrap();
    content[0] ^= 1;
    fs::write(&damaged, content).unwrap();

    let name = damaged.file_name().unwrap().display();
    let refusal = format!("has all but these files: blobs/{name} does not match its hash");
    workspace.run("backup copy").with_code(2).saying(&refusal);
    let copied = contents(&workspace.path("copy/blobs"));
    assert!(copied.into_values().eq(blobs.into_values()));
    assert_eq!(workspace.json("list --data copy"), workspace.json("list"));
}

#[test]
fn no_number_is_used_again_after_a_restore() {
    let mut team = team_with_test("", "--games 4");
    let worker = Puppet::join(&team, "worker", 2);
    worker.play_on(&won());
    team.workspace.run("backup backup").with_code(0);
    assert_eq!(new_test(&team), 2);
    let unreported = worker.batch();

    restore(&mut team);
    let after_first = new_test(&team);
    assert!(after_first > 1000, "{after_first}");
    team.workspace.run("show 2").saying("there is no test 2");
    let refusals = Puppet::join(&team, "worker", 2).report(&unreported, &won());
    let why = "the coordinator has no such test; it may have been restored from an older backup";
    assert_eq!(refusals.unwrap(), [why; 2]);
    assert_eq!(team.show(after_first)["games"], 0);

    team.kill();
    team.serve();
    assert_eq!(new_test(&team), after_first + 1);

    // The gap grows by ten numbers a second.
    std::thread::sleep(std::time::Duration::from_millis(300));
    restore(&mut team);
    assert!(new_test(&team) > after_first + 1);
}
