//! What people do with pull requests. Each journey is made on both forges.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::project::{AUTOMATIC, Forge, Project, SETTINGS};
use crate::dashboard::MARKUP;
use crate::dashboard::host::Published;
use crate::dashboard::user::User;

macro_rules! on_both_forges {
    ($($journey:ident),*) => {$(
        mod $journey {
            #[test]
            fn on_github() {
                super::$journey(super::super::github::GitHub::new);
            }

            #[test]
            #[ignore = "needs the Gitea that .ci/forge starts"]
            fn on_gitea() {
                super::$journey(super::super::gitea::Gitea::new);
            }
        }
    )*};
}

on_both_forges!(
    a_gain_passes_and_a_regression_fails,
    a_stranger_needs_approval_for_each_commit,
    commands_and_labels_start_and_stop_chains,
    a_pass_ends_when_a_part_of_the_request_is_merged,
    the_target_says_whether_an_equal_bench_needs_games
);

fn a_gain_passes_and_a_regression_fails<F: Forge>(forge: fn(&Published) -> F) {
    let project = Project::new(forge, AUTOMATIC);
    let base = project.engine.toy.git("rev-parse main");
    let mut pull = project.open("member", "Mate more", 5);
    project.expect_status(&pull.head, "pending: Testing at stc");
    project.move_main("notes.txt", "Later");
    let _worker = project.team.worker("rack");
    project.expect_status(&pull.head, "success: Passed stc,ltc");
    project.expect_comment(&pull, "`main` has moved since the test began");
    let comment = project.expect_comment(&pull, "Elomill: Passed stc,ltc");
    for id in project.admin.found("") {
        let origins = project.admin.read(&format!("/tests/{id}"))["settings"]["origins"].take();
        assert_eq!(
            [&origins["dev"]["commit"], &origins["base"]["commit"]],
            [&pull.head, base.trim()]
        );
        let link = format!(
            "(http://{}/tests/{id})** passed\n```\nElo",
            project.team.address
        );
        assert!(comment.contains(&link), "{comment}");
    }

    // Its own file would pass any engine, and has no gate.
    let (passed, loose) = (pull.head.clone(), SETTINGS.replace("0,100", "-500,-400"));
    project.push(&mut pull, 0, Some(&loose));
    project.expect_status(&pull.head, "failure: Failed stc");
    let comment = project.expect_comment(&pull, "Elomill: Failed stc");
    for part in [
        "[0.00, 100.00]",
        "the request changes elomill.toml",
        "neither side has the latest commits of main, 1 in all",
        "Earlier tests: ",
    ] {
        assert!(comment.contains(part), "{part}: {comment}");
    }
    assert_eq!(
        project.admin.read("/tests/5")["settings"]["origins"]["base"]["commit"],
        base.trim()
    );
    assert_eq!(project.states(), ["passed", "passed", "failed"]);
    project.expect_status(&passed, "success");
}

fn a_stranger_needs_approval_for_each_commit<F: Forge>(forge: fn(&Published) -> F) {
    const WAITING: &str = "pending: Waits for a maintainer's approval";
    let project = Project::new(forge, AUTOMATIC);
    let mut pull = project.open("stranger", &format!("{MARKUP} @member `$(true)`"), 5);
    project.say("stranger", &pull, &format!("/elomill stc {}", pull.head));
    project.say("member", &pull, "/elomill stc abcdef0");
    project.expect_comment(&pull, "a commit is named by its full hash");
    let command = format!("/elomill stc,ltc {}", pull.head);
    project.expect_comment(&pull, &command);
    project.expect_status(&pull.head, WAITING);
    assert!(project.states().is_empty());

    project.say("member", &pull, &command);
    project.expect_status(&pull.head, "pending: Testing at stc");
    assert!(
        !project
            .expect_comment(&pull, "Testing at stc")
            .contains("@member")
    );
    let page = User::stranger(&project.team).page("/tests/2");
    assert!(page.contains("@member") && !page.contains(MARKUP));

    let approved = pull.head.clone();
    project.push(&mut pull, 4, None);
    project.expect_status(&pull.head, WAITING);
    project.expect_status(&approved, "error: Superseded");
    assert_eq!(project.states(), ["stopped"]);

    let timeline = format!("GET /issues/{}/timeline", pull.number);
    Project::<F>::expect(&pull.head, || {
        project
            .forge
            .call("member", &timeline, &Value::Null)
            .to_string()
    });
    // A forge's times are whole seconds, and the command must be later than the push.
    thread::sleep(Duration::from_secs(1));
    project.say("member", &pull, "/elomill");
    project.expect_status(&pull.head, "pending: Testing at stc");
    project.set_state(&pull, "closed");
    project.expect_status(&pull.head, "error: Closed");
    project.set_state(&pull, "open");
    project.expect_status(&pull.head, WAITING);
    project.push(&mut pull, 3, None);
    project.expect_status(&pull.head, WAITING);
    assert_eq!(project.states(), ["stopped", "stopped"]);
}

fn commands_and_labels_start_and_stop_chains<F: Forge>(forge: fn(&Published) -> F) {
    let project = Project::new(
        forge,
        "gate = 'stc,ltc'\n[pull-requests.labels]\nscaling = 'ltc'",
    );
    let mut pull = project.open("member", "Mate more", 5);
    project.say("member", &pull, "/elomill stcc");
    assert!(
        project
            .expect_comment(&pull, "did you mean 'stc'")
            .contains("`/elomill stop`")
    );
    project.expect_status(&pull.head, "error: Cannot be tested");

    project.say("member", &pull, "/elomill stc");
    let worker = project.team.worker("rack");
    project.expect_status(
        &pull.head,
        "pending: The gate is stc,ltc; only stc has passed",
    );
    project.say("member", &pull, "/elomill ltc");
    project.expect_status(&pull.head, "success: Passed stc,ltc");
    drop(worker);

    project.push(&mut pull, 4, None);
    project.expect_status(&pull.head, "pending: Testing at ltc");
    project.say("member", &pull, "/elomill stop");
    project.expect_status(&pull.head, "error: Stopped at ltc");
    assert_eq!(project.states(), ["passed", "passed", "stopped"]);

    project.forge.call(
        "member",
        "POST /labels",
        &json!({ "name": "scaling", "color": "#000000" }),
    );
    let label = format!("POST /issues/{}/labels", pull.number);
    project
        .forge
        .call("member", &label, &json!({ "labels": ["scaling"] }));
    project.expect_status(&pull.head, "pending: Testing at ltc");
    project.set_state(&pull, "closed");
    project.expect_status(&pull.head, "error: Closed before a verdict");
    assert_eq!(project.states()[2..], ["stopped", "stopped"]);

    project.set_state(&pull, "open");
    let _worker = project.team.worker("rack");
    project.expect_status(&pull.head, "success: Passed ltc");
    assert_eq!(project.states()[2..], ["stopped", "stopped", "passed"]);
}

fn a_pass_ends_when_a_part_of_the_request_is_merged<F: Forge>(forge: fn(&Published) -> F) {
    let project = Project::new(forge, "gate = 'stc'\nautomatic = true");
    let mut pull = project.open("member", "A gain, and a smaller loss", 5);
    let gain = pull.head.clone();
    project.push(&mut pull, 4, None);
    let _worker = project.team.worker("rack");
    project.expect_status(&pull.head, "success");
    project.engine.toy.git(&format!("merge {gain}"));
    project.forge.push(&project.engine, "member", "main");
    project.expect_status(&pull.head, "failure");
    project.expect_comment(&pull, &format!("against {gain}"));
    project.expect_comment(&pull, "The merge base has changed");
}

fn the_target_says_whether_an_equal_bench_needs_games<F: Forge>(forge: fn(&Published) -> F) {
    let project = Project::new(forge, "");
    // These bounds cannot be decided before the benches have been compared.
    let narrow = SETTINGS.replace("0,100", "0,0.1");
    project.move_main(
        "elomill.toml",
        &format!("{narrow}{AUTOMATIC}\nsame-bench = 'pass'"),
    );
    let _worker = project.team.worker("rack");
    let mut pull = project.open("member", "Tidy", 2);
    project.expect_status(
        &pull.head,
        "success: The search is unchanged, and needs no test",
    );
    project.expect_comment(
        &pull,
        "both benches are 7 nodes. By `elomill.toml` that needs no test",
    );

    project.move_main("elomill.toml", &format!("{SETTINGS}{AUTOMATIC}"));
    project.push(&mut pull, 2, None);
    project.expect_status(&pull.head, "failure: Failed stc");
    project.expect_comment(
        &pull,
        "The search is unchanged: both benches are 7 nodes.\n",
    );
}
