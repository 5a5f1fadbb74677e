//! A database that is busy, cannot be written or is too new.

mod damage;
mod restore;
mod upgrade;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqliteConnection};
use tokio::runtime::Runtime;
use tonic::Code;

use super::fixture::{finished, metric, pairs};
use super::puppet::{Puppet, team_with_test, won};
use crate::dashboard::User;
use crate::support::{Running, Team, Workspace, repository, wait_until};

const DATABASE: &str = "data/elomill.db";

/// Opens the coordinator's database beside it, and runs a statement.
fn intrude(runtime: &Runtime, team: &Team, sql: &'static str) -> SqliteConnection {
    runtime.block_on(async {
        let options = SqliteConnectOptions::new().filename(team.workspace.path(DATABASE));
        let mut database = options.connect().await.unwrap();
        sqlx::raw_sql(sql).execute(&mut database).await.unwrap();
        database
    })
}

/// Runs `cp -R`.
fn copy(from: &Path, to: &Path) {
    let mut copy = Command::new("cp");
    copy.arg("-R").args([from, to]);
    Running::start(copy).finish().with_code(0);
}

/// A workspace with a backup that release 0.1.0 has made.
fn released_data() -> Workspace {
    let workspace = Workspace::new();
    copy(
        &repository().join("tests/stored/0.1.0/data"),
        &workspace.path("data"),
    );
    workspace
}

/// Every file under a folder, but SQLite's index of its log, which any reader may build anew.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        if path.is_dir() {
            found.extend(contents(&path));
        } else if !path.ends_with("elomill.db-shm") {
            found.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    found
}

#[test]
fn a_coordinator_that_falls_behind_says_so() {
    const WARNING: &str = "coordinator is falling behind";
    let mut team = team_with_test("", "--games 1000");
    let (worker, runtime) = (Puppet::join(&team, "worker", 1), Runtime::new().unwrap());
    let page = |team: &Team| User::stranger(team).page("/workers");
    assert!(!page(&team).contains(WARNING));

    let (batch, _rival) = (worker.batch(), intrude(&runtime, &team, "BEGIN EXCLUSIVE"));
    wait_until("it is behind", || {
        assert_eq!(
            worker.report(&batch, &won()).unwrap_err().code(),
            Code::Unavailable
        );
        metric(&team, "behind") == 1
    });
    team.server().wait_for(WARNING);
    assert!(page(&team).contains(WARNING));
}

#[test]
fn a_busy_database_asks_for_another_try_and_loses_nothing() {
    let mut team = team_with_test("", "--games 4");
    let worker = Puppet::join(&team, "worker", 2);
    let batch = worker.batch();
    // The coordinator has not seen this token yet, so it must look it up while it is busy.
    team.worker_token = team.token("--role worker");

    let runtime = Runtime::new().unwrap();
    let rival = intrude(&runtime, &team, "BEGIN EXCLUSIVE");
    assert_eq!(
        worker.report(&batch, &won()).unwrap_err().code(),
        Code::Unavailable
    );
    let newcomer = Puppet::speaking(elomill_proto::PROTOCOL_VERSION, &team, "newcomer", 1);
    assert_eq!(newcomer.err().unwrap().code(), Code::Unavailable);
    assert_eq!(pairs(&team.show(1)), 0);

    runtime.block_on(rival.close()).unwrap();
    wait_until("the report is taken", || {
        worker.report(&batch, &won()).is_ok()
    });
    assert_eq!(finished(&team)["wins"], 2);
}

#[test]
#[cfg(target_os = "linux")]
fn a_write_that_fails_is_never_acknowledged() {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

    let mut team = team_with_test("", "--games 4");
    for is_killed in [true, false] {
        team.kill();
        team.serve_after("trap '' XFSZ");
        let worker = Puppet::join(&team, "worker", 2);
        let batch = worker.batch();

        let server = Pid::from_raw(team.server().id().cast_signed());
        let usual = getrlimit(Resource::Fsize);
        prlimit(
            server,
            Resource::Fsize,
            Rlimit {
                current: Some(0),
                ..usual
            },
        )
        .unwrap();
        // The second time, the coordinator has these pairs in memory, which is not enough.
        for _ in 0..2 {
            assert_eq!(
                worker.report(&batch, &won()).unwrap_err().code(),
                Code::Unavailable
            );
        }
        assert_eq!(pairs(&team.show(1)), 0);

        if !is_killed {
            prlimit(server, Resource::Fsize, usual).unwrap();
            wait_until("the report is taken", || {
                worker.report(&batch, &won()).is_ok()
            });
        }
    }
    team.kill();
    team.serve();
    assert_eq!(finished(&team)["wins"], 2);
    assert_eq!(
        team.workspace
            .run("pgn 1")
            .stdout
            .matches("[Result ")
            .count(),
        4
    );
}

#[test]
fn a_database_from_a_newer_release_is_refused_and_left_untouched() {
    let mut team = team_with_test("", "--games 4");
    team.kill();
    let runtime = Runtime::new().unwrap();
    let upgrade =
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
        VALUES (1000000, 'later', TRUE, x'00', 0)";
    runtime
        .block_on(intrude(&runtime, &team, upgrade).close())
        .unwrap();
    let content = || fs::read(team.workspace.path(DATABASE)).unwrap();
    let before = content();

    for command in [
        "serve --listen 127.0.0.1:0",
        "list",
        "token create --role worker",
        "backup copy",
    ] {
        let refused = team.workspace.run(command).saying("newer release");
        assert_ne!(refused.code, Some(0));
        assert!(content() == before, "`{command}` changed it");
    }
}
