//! Importing the installations in `tests/openbench`, which a real `OpenBench` wrote.

use std::fs;
use std::process::Command;

use elomill_proto::Digest;
use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection, sqlite::SqliteConnectOptions};

use super::host::{Host, Published};
use super::user::User;
use crate::local::toy::START_POSITION;
use crate::support::{Running, Team, Workspace, repository, self_play};

/// A copy in the folder `old`, whose books and engines are on loopback.
struct Installation {
    workspace: Workspace,
    engine: Published,
    _books: Host,
}

impl Installation {
    fn copy(name: &str) -> Self {
        let (workspace, engine) = (Workspace::new(), Published::new());
        let mut copy = Command::new("cp");
        copy.arg("-R")
            .arg(repository().join("tests/openbench").join(name))
            .arg(workspace.path("old"));
        Running::start(copy).finish().with_code(0);
        let books = Host::start(|path, _| match path {
            "/openings.epd" => (200, START_POSITION.replace('\n', "\r\n").into()),
            "/lines.pgn" => (200, "1. e4 e5 *".into()),
            _ => (404, Vec::new()),
        });
        for name in ["openings.epd", "lines.pgn", "openings_FRC.epd"] {
            let description = json!({"sha": Digest::of(START_POSITION), "source": books.url(&format!("/{name}"))});
            workspace.write(&format!("old/Books/{name}.json"), description.to_string());
        }
        for name in ["Toy", "Other"] {
            let path = workspace.path(&format!("old/Engines/{name}.json"));
            let mut description: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            description["source"] = engine.url().into();
            description["build"] =
                json!({"path": "", "compilers": ["gcc"], "cpuflags": [], "systems": ["Linux"]});
            fs::write(path, description.to_string()).unwrap();
        }
        let installation = Self {
            workspace,
            engine,
            _books: books,
        };
        installation.change(format!(
            "UPDATE OpenBench_test SET dev_repo = '{0}', base_repo = '{0}'",
            installation.engine.url()
        ));
        installation
    }

    fn change(&self, sql: String) {
        let options = SqliteConnectOptions::new().filename(self.workspace.path("old/db.sqlite3"));
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let mut db = SqliteConnection::connect_with(&options).await.unwrap();
            sqlx::raw_sql(sqlx::AssertSqlSafe(sql))
                .execute(&mut db)
                .await
                .unwrap();
            db.close().await.unwrap();
        });
    }

    fn import(&self) -> Value {
        self.workspace.json("import old --data data")
    }
}

fn counts(report: &Value) -> [u64; 7] {
    [
        "tests", "updated", "archives", "accounts", "engines", "books", "networks",
    ]
    .map(|key| report[key].as_u64().unwrap())
}

#[track_caller]
fn assert_near(found: &Value, wanted: &Value, tolerance: f64) {
    let difference = found.as_f64().unwrap() - wanted.as_f64().unwrap();
    assert!(difference.abs() <= tolerance, "{found} is not {wanted}");
}

fn assert_same_result(test: &Value, old: &Value) {
    println!("{}", old["about"]);
    for key in [
        "games",
        "wins",
        "draws",
        "losses",
        "crashes",
        "time_losses",
        "deleted",
        "author",
    ] {
        assert_eq!(test[key], old[key], "{key}");
    }
    assert_eq!(
        [&test["pentanomial"], &test["imported"]["number"]],
        [&old["penta"], &old["id"]]
    );
    let is_sprt = old["mode"] == "SPRT";
    for verdict in ["passed", "failed"] {
        assert_eq!(test["state"] == verdict, is_sprt && old[verdict] == true);
    }
    if is_sprt && old["games"] != 0 {
        assert_near(&test["llr"], &old["llr"], 1e-12);
    }
    if (is_sprt || old["mode"] == "GAMES") && old["elo"] != 0.0 {
        assert_near(&test["elo"], &old["elo"], 1e-6);
    }
    assert_eq!(old["mode"] == "SPSA", test["params"].is_object());
    for (name, value) in old["spsa_values"].as_object().into_iter().flatten() {
        // A whole number is given rounded.
        assert_near(
            &test["params"][name],
            value,
            if test["params"][name].is_f64() {
                1e-4
            } else {
                0.5
            },
        );
    }
}

fn is_imported_whole(name: &str) {
    let old = Installation::copy(name);
    let read = |name: &str| fs::read(old.workspace.path("old").join(name)).unwrap();
    let (before, report) = (read("db.sqlite3"), old.import());
    let expected: Value = serde_json::from_slice(&read("expected.json")).unwrap();
    assert_eq!(counts(&report), [20, 0, 2, 5, 2, 1, 3]);
    for missing in [
        "lines.pgn: it does not match",
        "openings_FRC.epd: cannot download",
        "machines",
    ] {
        assert!(report["left_out"].to_string().contains(missing), "{report}");
    }
    assert_eq!(counts(&old.import()), [0; 7]);
    assert!(read("db.sqlite3") == before);
    old.workspace.run("doctor").with_code(0);

    let team = Team::on(old.workspace, "");
    let reader = User::stranger(&team);
    for old in expected["tests"].as_array().unwrap() {
        let path = format!("/tests/{}", old["id"]);
        assert_same_result(&reader.read(&path), old);
        let link = reader.send(&format!("GET {}", old["url"].as_str().unwrap()), "");
        assert_eq!(link.header("location"), Some(&*path));
        assert!(reader.page(&path).contains("Imported"));
    }
    reader.send("GET /test/15/", "").expect(404);
    assert_eq!(
        reader.send("GET /greens/2/", "").header("location"),
        Some("/?state=passed")
    );
    assert!(reader.page("/tests/7").contains("BayesElo"));
    for id in [9, 18] {
        assert_eq!(
            reader
                .page(&format!("/api/v1/tests/{id}/pgn"))
                .matches("[Result ")
                .count(),
            12
        );
    }
    assert_eq!(reader.found("q=razoring&imported=true"), [2]);
    assert_eq!(reader.found("network=other-1"), [13]);
    let day = reader.read("/tests/5")["created_at"].as_str().unwrap()[..10].to_owned();
    assert_eq!(reader.found(&format!("since={day}&until={day}")), [5]);
    assert_eq!(reader.read("/engines")[1]["network"], "toy-1.nnue");

    let contributors = reader.read("/contributors")["items"].take();
    for profile in expected["profiles"].as_array().unwrap() {
        let own = contributors
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["name"] == profile["username"]);
        assert_eq!(own.map_or(&json!(0), |it| &it["games"]), &profile["games"]);
    }
    let log_in = |name: &str, password: &str| {
        reader.post("/login", &[("name", name), ("password", password)])
    };
    for (name, role, approver) in [
        ("admin", "admin", true),
        ("approver", "developer", true),
        ("developer", "developer", false),
    ] {
        let me = User::logged_in(&team, &log_in(name, &format!("{name}-password"))).read("/me");
        assert!(
            me["role"] == role && me["approver"] == approver && me["trusted"] == approver,
            "{me}"
        );
    }
    assert_eq!(
        [
            log_in("admin", "developer-password").status,
            log_in("waiting", "waiting-password").status
        ],
        [401; 2]
    );
}

#[test]
fn the_present_schema_is_imported_whole() {
    is_imported_whole("present");
}

#[test]
fn the_schema_before_the_tables_of_spsa_is_imported_whole() {
    is_imported_whole("before-spsa");
}

#[test]
fn a_later_import_adds_what_is_new_and_leaves_what_was_changed_here() {
    let old = Installation::copy("present");
    old.workspace
        .run(&format!("test {} --depth 1 --games 2", self_play()))
        .with_code(0);
    old.change("UPDATE OpenBench_test SET test_mode = 'NEW' WHERE id = 21".to_owned());
    let report = old.import();
    assert!(
        report["left_out"].to_string().contains("test 21: its mode") && report["renumbered"] == 1
    );
    for line in ["edit 3 --notes Kept", "delete 2", "purge 2"] {
        old.workspace.run(line).with_code(0);
    }
    old.workspace
        .run("resume 3")
        .with_code(2)
        .saying("was imported");
    old.change(
        "UPDATE OpenBench_test SET test_mode = 'SPRT' WHERE id = 21;
         UPDATE OpenBench_test SET WW = WW + 1, wins = wins + 2, games = games + 2, passed = 1, currentllr = 3.0 WHERE id = 3".to_owned(),
    );
    assert_eq!(counts(&old.import()), [1, 1, 0, 0, 0, 0, 0]);

    let team = Team::on(old.workspace, "");
    let reader = User::stranger(&team);
    let test = reader.read("/tests/3");
    assert!(test["notes"] == "Kept" && test["state"] == "passed" && test["games"] == 66);
    let links = [1, 2, 21].map(|it| {
        reader
            .send(&format!("GET /test/{it}/"), "")
            .header("location")
            .map(str::to_owned)
    });
    assert_eq!(
        links,
        [
            Some("/tests/21".to_owned()),
            None,
            Some("/tests/22".to_owned())
        ]
    );
    team.workspace
        .run("import old --data data")
        .with_code(2)
        .saying("stop it for the import");
}

#[test]
fn an_imported_test_is_cloned_and_run_again_if_its_commits_can_be_had() {
    let old = Installation::copy("present");
    old.engine.branch("patch", |toy| toy.set_nodes("2000"));
    for (side, branch, bench) in [("dev", "patch", 2000), ("base", "main", 1000)] {
        let commit = old.engine.toy.git(&format!("rev-parse {branch}"));
        old.change(format!(
            "UPDATE OpenBench_engine SET sha = '{}', bench = {bench} WHERE id = (SELECT {side}_id FROM OpenBench_test WHERE id = 12);
             UPDATE OpenBench_test SET {side}_options = '', {side}_time_control = '600.0+0.00', max_games = 2, scale_nps = 0 WHERE id = 12",
            commit.trim()
        ));
    }
    old.import();
    let mut team = Team::on(old.workspace, "");
    team.worker_token = team.token("--role worker");
    let (admin, _worker) = (User::admin(&team), team.worker("rack"));

    admin.is_refused("POST /tests/1/clone", &json!({}), 400, "3cf8a0c7");
    admin.is_refused(
        "POST /tests/12/extend",
        &json!({"games": 100}),
        409,
        "was imported",
    );
    for (request, id) in [("POST /tests/12/clone", 22), ("POST /tests/12/rerun", 23)] {
        admin.call(request, &json!({}));
        let test = admin.ended(&format!("/tests/{id}"));
        assert_eq!(test["bench"], json!({"dev": 2000, "base": 1000}), "{test}");
        assert_eq!(test["settings"]["reference_nps"], 1_000_000);
        assert!(test["games"] == 2 && test["imported"].is_null());
    }
    let preview = admin.call(
        "POST /tests/preview",
        &json!({"engine": "Toy", "preset": "stc-regression"}),
    );
    assert_eq!(preview["settings"]["book_name"], "openings.epd");
    let tune = json!({"engine": "Toy", "kind": "tune", "preset": "tune-stc", "params": "A, int, 1, 0, 5, 1, 0.002"});
    assert_eq!(
        admin.call("POST /tests/preview", &tune)["settings"]["goal"]["iterations"],
        5000 * 8
    );
}

#[test]
fn an_odd_setting_costs_no_test_and_a_later_stop_or_deletion_is_carried_over() {
    let old = Installation::copy("present");
    old.workspace
        .run("token create --role developer --owner DEVELOPER")
        .with_code(0);
    old.change(
        "UPDATE OpenBench_test SET dev_options = 'Hash=16 Hash=32', win_adj = 'movecount=0 score=0',
             info = char(7) || hex(zeroblob(3000)), genfens_args = 'a' || char(9) || 'b';
         UPDATE OpenBench_spsaparameter SET min_value = min_value - 0.5, max_value = max_value + 0.5".to_owned(),
    );
    assert_eq!(old.import()["tests"], 20);
    let show = |id| old.workspace.json(&format!("show {id}"));
    let (test, log) = (show(1), show(3)["events"].take());
    assert!(
        test["state"] == "passed"
            && test["author"] == "DEVELOPER"
            && test["notes"] == "0".repeat(4000)
    );
    for column in ["dev_options", "win_adj"] {
        assert!(
            test["warnings"].to_string().contains(column),
            "{}",
            test["warnings"]
        );
    }

    old.workspace.run("delete 3").with_code(0);
    old.change(
        "UPDATE OpenBench_test SET finished = 1, deleted = id = 1 WHERE id IN (1, 3)".to_owned(),
    );
    assert_eq!(old.import()["updated"], 2);
    assert_eq!([1, 3].map(|id| show(id)["deleted"].take()), [true; 2]);
    assert!(show(3)["reason"] == "stopped in OpenBench" && show(3)["events"] == log);
}

#[test]
fn what_is_no_installation_is_refused_with_the_cause() {
    let old = Installation::copy("present");
    let refuse = |path: &str, cause| {
        drop(
            old.workspace
                .run(&format!("import {path} --data data"))
                .with_code(2)
                .saying(cause),
        );
    };
    refuse("old/Media", "has no db.sqlite3");
    old.workspace.write("old/Config/config.json", "{");
    refuse("old", "config.json");
    old.change("ALTER TABLE OpenBench_test DROP COLUMN use_penta".to_owned());
    refuse("old/db.sqlite3", "manage.py migrate");
    old.workspace.write("old/db.sqlite3", "not a database");
    refuse("old", "not a database");
}
