//! Approvers, invitations, machines, searches, and what a result's page must not hide.

use serde_json::{Value, json};

use super::kinds::with_mater;
use super::user::{PASSWORD, User, between, path_of};
use super::{play, play_with_a_crash, submit};
use crate::support::{Team, wait_until};

#[test]
fn an_approver_reads_the_diff_and_approves_all_but_their_own() {
    let (team, _engine, admin) = with_mater();
    let reviewer = admin.invite(&team, "reviewer", "approver", false);
    let newcomer = admin.invite(&team, "newcomer", "developer", false);
    for (user, dev) in [
        (&newcomer, "strong"),
        (&newcomer, "weak"),
        (&reviewer, "weak"),
    ] {
        user.post(
            "/tests/new",
            &[
                ("engine", "Toy"),
                ("dev", dev),
                ("games", "2"),
                ("step", "submit"),
            ],
        )
        .expect(303);
    }
    let queue = reviewer.page("/approvals");
    assert!(between(&queue, "id=\"test-1\"", "</article>").contains("<td>+</td><td>skill=5"));

    reviewer.post("/approvals/1/approve", &[]).expect(303);
    reviewer.post("/approvals/2/reject", &[]).expect(303);
    assert!(
        reviewer
            .post("/approvals/3/approve", &[])
            .expect(403)
            .contains("another approver")
    );
    assert_eq!(
        [admin.found("approved=false"), admin.found("state=stopped")],
        [[3], [2]]
    );

    assert!(
        newcomer
            .post("/tests/1/edit", &[("weight", "1000000")])
            .expect(403)
            .contains("raise a weight")
    );
    let build = [
        ("network", ""),
        ("settings", "[build]\ncommand = 'true'\nbinary = 'toy'"),
    ];
    assert!(
        reviewer
            .post("/engines/Toy", &build)
            .expect(403)
            .contains("trusted approver")
    );
    reviewer
        .post("/engines/Toy", &[("network", ""), ("settings", "")])
        .expect(303);

    let _worker = team.worker("rack");
    admin.ended("/tests/1");
    newcomer
        .post("/tests/1/extend", &[("games", "4")])
        .expect(303);
    assert_eq!(
        admin.found("approved=false"),
        [1, 3],
        "more games need approval again"
    );
    team.workspace
        .run("account set reviewer --role developer")
        .with_code(0);
    wait_until("the role is gone", || {
        reviewer.send("GET /approvals", "").status == 403
    });
}

#[test]
fn a_chain_that_waits_for_approval_is_not_shown_as_running() {
    let (team, _engine, admin) = with_mater();
    let newcomer = admin.invite(&team, "newcomer", "developer", false);
    newcomer
        .post(
            "/tests/new",
            &[
                ("engine", "Toy"),
                ("dev", "strong"),
                ("then", "ltc"),
                ("step", "submit"),
            ],
        )
        .expect(303);
    for (path, start, end) in [
        ("/", "id=\"series-1\"", "</tr>"),
        ("/series/1", "id=\"verdict\"", "</section>"),
    ] {
        let page = admin.page(path);
        let part = between(&page, start, end);
        assert!(
            part.contains("waits for approval") && !part.contains("Running"),
            "{part}"
        );
    }
    admin.call("POST /series/1/approve", &Value::Null);
    assert!(admin.found("approved=false").is_empty());
}

#[test]
fn an_invitation_makes_as_many_accounts_as_it_has_uses() {
    let team = Team::start("");
    team.workspace
        .run("invite --uses 1001")
        .with_code(2)
        .saying("1 to 1000");
    let link = team
        .workspace
        .run("invite --role worker --uses 2")
        .with_code(0)
        .stdout;
    let statuses = ["one", "one", "two", "three"].map(|name| {
        User::stranger(&team)
            .post(path_of(&link), &[("name", name), ("password", PASSWORD)])
            .status
    });
    assert_eq!(statuses, [303, 409, 303, 404]);
}

#[test]
fn a_blocked_machine_gets_no_work_even_after_a_restart() {
    let (mut team, _engine, admin) = with_mater();
    let _worker = team.worker("rack");
    admin.call(
        "POST /tests",
        &json!({"engine": "Toy", "dev": "strong", "games": 2}),
    );
    admin.ended("/tests/1");
    let machine = admin.call("POST /workers/1/block", &Value::Null);
    assert_eq!([&machine["games"], &machine["tests"][0]["id"]], [2, 1]);
    admin.call("POST /tests/1/rerun", &Value::Null);
    team.kill();
    team.serve();

    wait_until("it is turned away", || {
        admin.read("/workers/1")["status"]
            .to_string()
            .contains("blocked")
    });
    let test = team.show(2);
    assert!(test["games"] == 0 && test["activity"]["waiting"].to_string().contains("blocked"));
    assert!(admin.page("/workers/1").contains("Unblock"));
    admin.post("/workers/1/unblock", &[]).expect(303);
    assert_eq!(admin.ended("/tests/2")["games"], 2);
}

#[test]
fn a_worker_keeps_to_its_engines_and_starts_with_those_that_it_prefers() {
    let (team, engine, admin) = with_mater();
    for name in ["Liked", "Other"] {
        admin.call("POST /engines", &json!({"name": name, "url": engine.url()}));
    }
    for (name, games) in [("Other", 2), ("Toy", 2), ("Liked", 1_000_000)] {
        admin.call("POST /tests", &json!({"engine": name, "games": games}));
    }
    let flags = format!(
        "--server {} --token {} --data rack --concurrency 1",
        team.address, team.worker_token
    );
    let _worker = team
        .workspace
        .start(&format!("worker {flags} --only toy,liked --prefer LIKED"));
    wait_until("it has had several batches", || {
        team.show(3)["games"].as_u64() > Some(200)
    });
    assert_eq!(team.show(2)["games"], 0);

    admin.call("POST /tests/2/priority", &json!({"priority": 1}));
    admin.ended("/tests/2");
    admin.call("POST /tests/3/stop", &Value::Null);
    let test = team.show(1);
    assert!(
        test["games"] == 0 && test["activity"]["waiting"].to_string().contains("--only"),
        "{test}"
    );
}

#[test]
fn a_sweep_has_a_result_and_a_crash_shows_in_the_list() {
    let team = Team::start("");
    let (admin, _worker) = (User::admin(&team), team.worker("rack"));
    play(&team, "--dev-depth 8 --base-nodes 1 --games 4");
    play_with_a_crash(&team);
    assert!(
        between(&admin.page("/"), "id=\"test-2\"", "</tr>").contains("An engine failed in 1 game")
    );
    let page = admin.page("/tests/2");
    assert!(page.find("id=\"failures\"").unwrap() < page.find("id=\"charts\"").unwrap());

    assert_eq!(team.show(1)["wins"], 4);
    let page = admin.page("/tests/1");
    assert!(
        page.contains("+∞")
            && page.contains("dev won every game")
            && page.contains("W: 4 L: 0 D: 0")
    );
    assert!(between(&admin.page("/"), "id=\"test-1\"", "</tr>").contains("+∞"));
}

#[test]
fn a_time_control_is_found_however_it_is_written() {
    let team = Team::start("");
    let admin = User::admin(&team);
    for flags in [
        "--tc 8+0.08",
        "--tc 18+0.08",
        "--dev-nodes 500 --base-tc 8+0.08",
    ] {
        submit(&team, flags);
    }
    assert_eq!(admin.found("tc=8.0%2B0.080s"), [1, 3]);
    assert_eq!(admin.found("tc=N%3D500"), [3]);
    admin.is_refused("GET /tests?tc=fast", &Value::Null, 400, "time control");
    admin.is_refused("GET /tests?since=yesterday", &Value::Null, 400, "since");
}
