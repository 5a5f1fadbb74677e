//! Extending, editing, rerunning, deleting and purging.

use serde_json::{Value, json};

use super::kinds::with_mater;
use super::user::{User, between};
use super::{MARKUP, play, submit};
use crate::fleet::fixture;
use crate::support::{Team, Workspace, self_play};

fn logged(admin: &User, action: &str) -> usize {
    admin
        .read("/audit-log")
        .to_string()
        .matches(&format!("\"{action}\""))
        .count()
}

#[test]
fn an_extended_test_ends_as_if_it_had_had_that_length_from_the_start() {
    let workspace = Workspace::new();
    let flags = format!("{} --dev-depth 4 --base-depth 1 --json", self_play());
    let result = |line: &str, code| {
        let test = workspace.run(line).with_code(code).json();
        ["state", "games", "pentanomial", "llr"].map(|key| test[key].clone())
    };
    let refuse = |line: &str, cause| drop(workspace.run(line).with_code(2).saying(cause));

    assert_eq!(
        result(&format!("test {flags} --sprt 0,100 --max-games 4"), 3)[0],
        "inconclusive"
    );
    refuse("extend 1 --max-games 4", "must be greater");
    assert_eq!(result("extend 1 --max-games 6 --json", 3)[1], 6);
    assert_eq!(
        result("extend 1 --max-games off --json", 0),
        result(&format!("test {flags} --sprt 0,100"), 0)
    );
    refuse("extend 1 --max-games 1000", "it has passed");

    result(&format!("test {flags} --games 2"), 0);
    refuse("extend 3 --max-games off", "give a number");
    assert_eq!(
        result("extend 3 --games 8 --json", 0),
        result(&format!("test {flags} --games 8"), 0)
    );
    assert_eq!(
        workspace
            .json("audit-log")
            .to_string()
            .matches("extend")
            .count(),
        3
    );
}

#[test]
fn a_series_is_extended_edited_rerun_and_deleted_as_a_whole() {
    let (team, _engine, admin) = with_mater();
    let _worker = team.worker("rack");
    let gauntlet = json!({"engine": "Toy", "kind": "gauntlet", "dev": "main", "entrants": ["weak", "strong"], "games": 2});
    admin.call("POST /series", &gauntlet);
    admin.ended("/series/1");
    admin.call("POST /tests/1/extend", &json!({"games": 6}));
    assert_eq!(admin.ended("/series/1")["games"], 12);

    admin.call(
        "PATCH /tests/1",
        &json!({"name": "Field", "notes": "Two rivals"}),
    );
    assert_eq!(admin.found("q=rivals"), [2, 3]);
    assert_eq!(admin.call("POST /tests/1/rerun", &Value::Null)["id"], 4);
    let again = admin.ended("/series/4");
    assert_eq!([&again["name"], &again["notes"]], ["Field", "Two rivals"]);
    assert_eq!(again["games"], 12);
    assert_eq!(admin.found(""), [2, 3, 5, 6]);

    admin.is_refused("DELETE /tests/2", &Value::Null, 409, "deleted as a whole");
    admin.call("DELETE /tests/1", &Value::Null);
    assert_eq!(
        [admin.found(""), admin.found("deleted=true")],
        [[5, 6], [2, 3]]
    );
    assert_eq!(admin.read("/series")["items"].as_array().unwrap().len(), 1);
    admin.call("POST /tests/1/purge", &Value::Null);
    assert!(admin.found("deleted=true").is_empty());
    team.workspace.run("doctor").with_code(0);

    let chain = json!({"engine": "Toy", "dev": "strong", "sprt": "0,100", "max-games": 2, "then": "sprt=0,150 max-games=1000"});
    let id = admin.call("POST /series", &chain)["id"].take();
    assert_eq!(
        admin.ended(&format!("/series/{id}"))["state"],
        "inconclusive"
    );
    admin.call(
        &format!("POST /tests/{id}/extend"),
        &json!({"max-games": "off"}),
    );
    assert_eq!(admin.ended(&format!("/series/{id}"))["state"], "passed");
    admin.is_refused(
        &format!("POST /tests/{id}/extend"),
        &json!({"games": 2000}),
        409,
        "verdict",
    );
}

#[test]
fn series_that_share_a_result_are_neither_extended_nor_purged_apart() {
    let (team, _engine, admin) = with_mater();
    let _worker = team.worker("rack");
    for (range, id) in [("start..main", 1), ("start..strong", 3)] {
        admin.call(
            "POST /series",
            &json!({"engine": "Toy", "kind": "history", "range": range, "games": 2}),
        );
        assert_eq!(admin.ended(&format!("/series/{id}"))["games"], 2);
    }
    for id in 1..=3 {
        admin.is_refused(
            &format!("POST /tests/{id}/extend"),
            &json!({"games": 4}),
            409,
            "shares results",
        );
    }
    admin.call("DELETE /tests/1", &Value::Null);
    admin.is_refused(
        "POST /tests/1/purge",
        &Value::Null,
        409,
        "series 3 uses results",
    );
}

#[test]
fn run_at_ltc_keeps_the_threads_and_the_bounds_of_a_simplification() {
    let team = Team::start("");
    let admin = User::admin(&team);
    submit(&team, "--threads 3 --sprt -5,0");
    submit(&team, "--dev-tc 1+0.01 --base-tc 2+0.02");
    assert!(!admin.page("/tests/2").contains("Run at LTC"));

    let page = admin.page("/tests/1");
    let inputs = between(&page, "action=\"/tests/1/clone\"", "</form>")
        .split("<input")
        .skip(2);
    let mut fields: Vec<_> = inputs
        .map(|it| (between(it, "name=\"", "\""), between(it, "value=\"", "\"")))
        .collect();
    fields.push(("step", "submit"));
    admin.post("/tests/1/clone", &fields).expect(303);
    let block = admin.read("/tests/3/outlook").to_string();
    assert!(
        block.contains("40.0+0.4s Threads=3 Hash=64MB") && block.contains("[-5.00, 0.00]"),
        "{block}"
    );
}

#[test]
fn an_edit_is_kept_found_and_shown_as_text() {
    let mut team = Team::start("");
    let admin = User::admin(&team);
    submit(&team, "--notes First");
    assert_eq!(team.show(1)["notes"], "First");
    team.workspace.json(&format!(
        "edit 1 --name '{MARKUP}' --notes '- Längere\r\n{MARKUP}' --weight 5 {}",
        team.remote()
    ));
    admin.is_refused("PATCH /tests/1", &json!({"name": " "}), 400, "empty");
    admin.is_refused(
        "PATCH /tests/1",
        &json!({"notes": "x".repeat(4001)}),
        400,
        "4000",
    );
    admin.is_refused("PATCH /tests/1", &json!({"weight": 0}), 400, "from 1 up");
    team.kill();
    team.serve();

    let test = team.show(1);
    assert_eq!(
        [&test["name"], &test["notes"]],
        [MARKUP, &format!("- Längere\n{MARKUP}")]
    );
    assert_eq!(test["settings"]["weight"], 5);
    assert_eq!(
        [admin.found("q=l%C3%84ngere"), admin.found("q=first")],
        [vec![1], vec![]]
    );
    for path in ["/", "/tests/1", "/tests/1/edit", "/admin/audit-log"] {
        assert!(!admin.page(path).contains(MARKUP), "{path}");
    }
    admin.call("POST /tests/1/stop", &Value::Null);
    assert_eq!(
        admin.call("PATCH /tests/1", &json!({"notes": ""}))["notes"],
        ""
    );
    assert_eq!(logged(&admin, "edit-test"), 2);
}

#[test]
fn a_rerun_differs_in_its_seed_alone_and_is_made_once_for_a_key() {
    let team = Team::start("");
    let (admin, _worker) = (User::admin(&team), team.worker("rack"));
    play(&team, "--depth 1 --games 2");
    let mut again = team.workspace.json(&format!("rerun 1 {}", team.remote()));
    assert_eq!([&again["id"], &again["games"]], [2, 2]);
    assert_ne!(
        std::mem::replace(&mut again["settings"]["seed"], json!(1)),
        1
    );
    assert_eq!(again["settings"], team.show(1)["settings"]);
    for _ in 0..2 {
        assert_eq!(
            admin.call("POST /tests/1/rerun", &json!({"key": "once"}))["id"],
            3
        );
    }
    assert_eq!(logged(&admin, "rerun-test"), 2);
}

#[test]
fn a_deleted_test_stops_and_comes_back_until_a_purge_frees_its_own_files() {
    let (mut team, _engine, admin) = with_mater();
    let noise: String = (0..400_000).map(|_| fastrand::alphanumeric()).collect();
    admin.call("PUT /networks/big.nnue", &json!(noise));
    let order = json!({"engine": "Toy", "dev": "strong", "games": 4});
    admin.call("POST /tests", &order);
    admin.call("POST /tests/1/clone", &json!({"dev-network": "big.nnue"}));
    admin.call("DELETE /networks/big.nnue", &Value::Null);
    let run = |line: &str| team.workspace.run(line);

    run("purge 2").with_code(2).saying("delete it first");
    let deleted = team.workspace.json("delete 2");
    assert!(deleted["deleted"] == true && deleted["state"] == "stopped");
    run("resume 2").with_code(2).saying("undelete it first");
    assert_eq!(
        [
            team.workspace.json("list")[0]["id"].take(),
            team.workspace.json("list --deleted")[0]["id"].take()
        ],
        [1, 2]
    );
    run("undelete 2").with_code(0);
    let worker = team.worker("rack");
    assert_eq!(team.workspace.json("resume 2")["games"], 4);
    admin.ended("/tests/1");
    let given = admin.read("/contributors");

    run("delete 2").with_code(0);
    assert!(team.workspace.json("purge 2")["freed_bytes"].as_u64() >= Some(400_000));
    let blobs = elomill_proto::BlobStore::open(&team.workspace.path("data/blobs")).unwrap();
    assert!(!blobs.path(elomill_proto::Digest::of(noise)).exists());
    run("show 2").with_code(2);
    run("doctor").with_code(0);
    assert_eq!(admin.read("/contributors"), given);
    assert_eq!(
        ["delete-test", "undelete-test", "purge-test"].map(|it| logged(&admin, it)),
        [2, 1, 1]
    );

    drop(worker);
    team.kill();
    team.serve();
    assert_eq!(
        admin.call("POST /tests/1/rerun", &Value::Null)["id"],
        3,
        "a number is never used again"
    );
}

#[test]
fn a_clone_takes_its_presets_rates_with_its_bounds() {
    let (_team, _engine, admin) = with_mater();
    let order = json!({"engine": "Toy", "dev": "strong", "preset": "stc-fail-early"});
    admin.call("POST /tests", &order);
    let beta =
        |changes| admin.call("POST /tests/1/clone", &changes)["settings"]["goal"]["beta"].take();
    assert_eq!(beta(json!({"preset": "ltc"})), 0.05);
    assert_eq!(beta(json!({"hash": 32})), 0.2);
}

#[test]
fn a_purge_frees_the_room_of_tablebases() {
    let team = Team::start("");
    // A table that is never probed needs only its header and a possible size.
    let table = [0x71, 0xe8, 0x23, 0x5d].repeat(4);
    team.workspace.write("tables/KRvK.rtbw", table);
    fixture::submit(&team, fixture::MATE, "--games 2 --syzygy tables");
    let linked = || {
        team.workspace
            .path("data/tables")
            .read_dir()
            .unwrap()
            .count()
    };
    assert_eq!(linked(), 1);
    team.workspace.run("delete 1").with_code(0);
    team.workspace.run("purge 1").with_code(0);
    assert_eq!(linked(), 0);
}

#[test]
fn a_network_that_changes_nothing_and_a_clone_of_equal_sides_are_warned_of() {
    let (team, _engine, admin) = with_mater();
    admin.call("PUT /networks/idle.nnue", &json!("weights"));
    let order = json!({"engine": "Toy", "dev": "main", "base": "main", "games": 2});
    let submitted = admin.call("POST /tests", &order);
    assert!(
        submitted["warnings"]
            .to_string()
            .contains("the same source")
    );
    admin.call("POST /tests/1/clone", &json!({"dev-network": "idle.nnue"}));
    let _worker = team.worker("rack");
    let warnings = |id| admin.ended(&format!("/tests/{id}"))["warnings"].to_string();
    assert!(warnings(2).contains("EVALFILE") && !warnings(1).contains("EVALFILE"));
    admin.call(
        "POST /tests/1/clone",
        &json!({"sprt": "0,5", "max-games": 2}),
    );
    assert!(warnings(3).contains("the same source"));
}

#[test]
fn an_admin_changes_an_engines_address_and_it_keeps_the_rest() {
    let (team, _engine, admin) = with_mater();
    let before = admin.call("PATCH /engines/Toy", &json!({"settings": "depth = 3"}));
    let change = json!({"url": format!("{}/", before["url"].as_str().unwrap())});
    let approver = admin.invite(&team, "keeper", "approver", true);
    let page = approver.post("/engines/Toy", &[("url", change["url"].as_str().unwrap())]);
    assert_eq!(page.status, 403);
    admin.is_refused(
        "PATCH /engines/Toy",
        &json!({"url": "/etc"}),
        400,
        "https://HOST",
    );
    let after = admin.call("PATCH /engines/Toy", &change);
    assert_eq!(
        [&after["url"], &after["settings"]],
        [&change["url"], &before["settings"]]
    );
}
