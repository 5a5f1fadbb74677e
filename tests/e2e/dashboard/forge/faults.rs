//! What can go wrong between a forge and the coordinator, on the mock of GitHub.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use ring::hmac;
use serde_json::{Value, json};

use super::github::{GitHub, TOKEN, refusal};
use super::project::{AUTOMATIC, Forge, Project, SECRET};
use crate::dashboard::user::{User, mistake_at};
use crate::support::scripted::GENEROUS;
use crate::support::wait_until;

fn deliver(project: &Project<GitHub>, secret: &str, body: &str) -> u16 {
    let tag = hmac::sign(
        &hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()),
        body.as_bytes(),
    );
    let headers = format!(
        "X-GitHub-Event: pull_request\r\nX-Hub-Signature-256: sha256={}",
        hex::encode(tag)
    );
    User::stranger(&project.team)
        .with(&headers)
        .send("POST /forge/Toy", body)
        .status
}

fn missing(project: &Project<GitHub>) -> String {
    project.admin.read("/engines/Toy/forge")["missing"].to_string()
}

#[test]
fn only_signed_deliveries_count_and_their_order_does_not() {
    let project = Project::new(GitHub::new, AUTOMATIC);
    project
        .admin
        .call("PUT /engines/Toy/forge", &json!({ "poll_seconds": 3600 }));
    // The new interval is in force once a whole old one passes with no request.
    wait_until("the polls end", || {
        project.forge.state().log.clear();
        thread::sleep(Duration::from_secs(3));
        project.forge.state().log.is_empty()
    });
    let pull = project.open("member", "Mate more", 5);
    assert_eq!(deliver(&project, "a guess", "{}"), 403);
    assert_eq!(
        User::stranger(&project.team)
            .send("POST /forge/Toy", "{}")
            .status,
        403
    );
    thread::sleep(Duration::from_secs(2));
    assert_eq!(project.forge.state().log, [""; 0]);
    assert!(missing(&project).contains("was refused"));

    for action in ["closed", "synchronize", "opened", "opened", "closed"] {
        assert_eq!(
            deliver(
                &project,
                SECRET,
                &json!({ "action": action, "number": 1 }).to_string()
            ),
            204
        );
    }
    let _worker = project.team.worker("rack");
    project.expect_status(&pull.head, "success");
    assert_eq!(project.states(), ["passed", "passed"]);
    assert!(!missing(&project).contains("deliver"));
}

#[test]
fn lost_answers_an_outage_and_restarts_end_in_one_chain_and_one_comment() {
    let mut project = Project::new(GitHub::new, AUTOMATIC);
    let mut seen = BTreeSet::new();
    project.forge.state().fault = Some(Box::new(move |request, carry_out| {
        let answer = carry_out();
        let is_first = request.method == "POST" && seen.insert(request.path.clone());
        if is_first {
            refusal(502, "", "Server Error")
        } else {
            answer
        }
    }));
    let pull = project.open("member", "Mate more", 5);
    wait_until("a test is submitted", || {
        !project.admin.found("").is_empty()
    });
    project.team.kill();
    project.team.serve();
    project.expect_comment(&pull, "Testing at stc");

    project.forge.state().fault = Some(Box::new(|_, _| {
        refusal(503, "", &format!("No service for {TOKEN}"))
    }));
    let _worker = project.team.worker("rack");
    assert_eq!(project.admin.ended("/series/1")["state"], "passed");
    let logged = project.team.server().wait_for("No service for ");
    assert!(logged.starts_with("TOKEN"), "{logged}");
    let page = project.admin.page("/engines/Toy/forge");
    assert!(
        page.contains("503 Service Unavailable") && !page.contains(TOKEN) && !page.contains(SECRET)
    );
    project.team.kill();

    // Someone deletes the comment meanwhile.
    project
        .forge
        .call("member", "DELETE /issues/comments/0", &Value::Null);
    project.forge.state().fault = None;
    project.team.serve();
    project.expect_status(&pull.head, "success: Passed stc,ltc");
    project.expect_comment(&pull, "Passed stc,ltc");
    assert_eq!(project.states(), ["passed", "passed"]);
}

#[test]
fn rate_limits_are_waited_out_and_every_page_is_read() {
    let project = Project::new(GitHub::new, "");
    let (times, requests) = mpsc::channel();
    let mut count = 0;
    project.forge.state().fault = Some(Box::new(move |_, carry_out| {
        let now = Timestamp::now();
        _ = times.send(now);
        count += 1;
        let reset = format!(
            "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: {}\r\n",
            now.as_second() + 5
        );
        match count {
            1 => refusal(403, &reset, "API rate limit exceeded"),
            2 => refusal(
                429,
                "retry-after: 4\r\n",
                "You have exceeded a secondary rate limit",
            ),
            _ => carry_out(),
        }
    }));
    let pull = project.open("member", "Mate more", 5);
    for _ in 0..120 {
        project.say("stranger", &pull, "Any news?");
    }
    project.say("member", &pull, "/elomill ltc");
    let [first, second, third] = [(); 3].map(|()| requests.recv_timeout(GENEROUS).unwrap());
    assert!(second.as_second() >= first.as_second() + 5);
    assert!(third.duration_since(second).as_secs() >= 4);
    project.expect_status(&pull.head, "pending: Testing at ltc");
}

#[test]
fn a_request_that_the_forge_cannot_serve_holds_up_no_other() {
    let project = Project::new(GitHub::new, AUTOMATIC);
    let mut has_failed = false;
    project.forge.state().fault = Some(Box::new(move |request, carry_out| {
        let is_closing = request.body.windows(6).any(|it| it == b"Closed");
        if request.path.ends_with("/issues/1/timeline") {
            refusal(502, "", "Server Error")
        } else if is_closing && !std::mem::replace(&mut has_failed, true) {
            refusal(500, "", "Server Error")
        } else {
            carry_out()
        }
    }));
    project.open("stranger", "Too long to list", 4);
    let pull = project.open("member", "Mate more", 5);
    project.expect_status(&pull.head, "pending: Testing at stc");
    project.set_state(&pull, "closed");
    project.expect_status(&pull.head, "error: Closed");
    assert!(missing(&project).contains("pull request 1: GET"));
}

#[test]
fn an_equal_bench_passes_even_if_its_games_were_played_during_an_outage() {
    let project = Project::new(GitHub::new, &format!("{AUTOMATIC}\nsame-bench = 'pass'"));
    let pull = project.open("member", "Tidy", 2);
    project.expect_status(&pull.head, "pending");
    project.forge.state().fault = Some(Box::new(|_, _| refusal(503, "", "Down")));
    Project::<GitHub>::expect("repeated: GET /repos/club/toy/pulls?", || missing(&project));
    let _worker = project.team.worker("rack");
    assert_eq!(project.admin.ended("/series/1")["state"], "failed");
    project.forge.state().fault = None;
    project.expect_status(&pull.head, "success: The search is unchanged");
}

#[test]
fn an_equal_bench_does_not_pass_an_engine_that_fails_in_games() {
    let project = Project::new(GitHub::new, &format!("{AUTOMATIC}\nsame-bench = 'pass'"));
    let (pull, toy) = (project.open("member", "Tidy", 2), &project.engine.toy);
    let script = include_str!("../../../stored/engine.sh").replace("h8g8", "h8h1");
    toy.git(&format!("switch {}", pull.branch));
    toy.write("engine.sh", &script);
    toy.commit("Break what no bench runs\n\nBench: 7");
    project.forge.push(&project.engine, "member", &pull.branch);
    let head = toy.git("rev-parse HEAD");
    project.expect_status(head.trim(), "pending");
    let _worker = project.team.worker("rack");
    project.expect_status(head.trim(), "failure: Failed stc");
}

#[test]
fn the_page_says_what_is_missing_and_never_shows_the_token() {
    let project = Project::new(GitHub::new, "gate = 'stc,lt'");
    let keeper = project.admin.invite(&project.team, "keeper", "admin", true);
    project.forge.state().fault = Some(Box::new(|request, carry_out| {
        if request.path.contains("/statuses/") {
            refusal(403, "", "Resource not accessible by personal access token")
        } else {
            carry_out()
        }
    }));
    let found = missing(&project);
    for remedy in [
        "`Commit statuses: Read and write`",
        "did you mean `ltc`",
        "No signed delivery",
        "--public-url",
        "does not end in /club/toy",
    ] {
        assert!(found.contains(remedy), "{remedy}: {found}");
    }
    assert!(!found.contains("may not comment"));

    let page = keeper
        .post(
            "/engines/Toy/forge",
            &[("token", TOKEN), ("poll_seconds", "0")],
        )
        .expect(400);
    assert!(mistake_at(&page, "poll_seconds").contains("from 1 to 3600") && !page.contains(TOKEN));
    let elsewhere = json!({ "kind": "github", "url": project.engine.host.url("/club/toy") });
    project
        .admin
        .is_refused("PUT /engines/Toy/forge", &elsewhere, 400, "give a token");
    keeper
        .post("/engines/Toy/forge", &[("token", "revoked")])
        .expect(303);
    assert!(missing(&project).contains("Bad credentials"));
    keeper.post("/engines/Toy/forge/remove", &[]).expect(303);
    assert_eq!(deliver(&project, SECRET, "{}"), 403);
    let log = project.admin.read("/audit-log").to_string();
    assert!(
        log.contains("disconnect-forge") && !log.contains(TOKEN),
        "{log}"
    );
}
