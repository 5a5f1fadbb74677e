//! Rare turns of a pull request, on the mock of GitHub. A stopped coordinator stands for a long poll.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::github::GitHub;
use super::project::{AUTOMATIC, Forge, Project, SETTINGS};
use crate::support::wait_until;

const WAITING: &str = "pending: Waits for a maintainer's approval";

/// The forge's times are whole seconds.
fn force_push_between_seconds(project: &Project<GitHub>) {
    thread::sleep(Duration::from_secs(1));
    let event = json!({ "event": "head_ref_force_pushed" });
    project
        .forge
        .call("stranger", "POST /issues/1/timeline", &event);
    thread::sleep(Duration::from_secs(1));
}

#[test]
fn a_command_does_not_approve_a_head_that_was_another_meanwhile() {
    let mut project = Project::new(GitHub::new, AUTOMATIC);
    let pull = project.open("stranger", "Mate more", 5);
    project.expect_status(&pull.head, WAITING);
    project.team.kill();
    force_push_between_seconds(&project);
    project.say("member", &pull, "/elomill ltc");
    project.team.serve();
    project.expect_comment(&pull, &format!("/elomill ltc {}", pull.head));
    project.expect_comment(&pull, "came before this commit had been seen");
    assert!(project.states().is_empty());
}

#[test]
fn an_imported_request_is_a_strangers_whatever_name_it_has() {
    let project = Project::new(GitHub::new, AUTOMATIC);
    let old = json!({ "title": "Old", "base": "main", "head": "strong", "created_at": "2019-01-01T00:00:00Z" });
    let pull = project.forge.call("member", "POST /pulls", &old);
    project.expect_status(pull["head"]["sha"].as_str().unwrap(), WAITING);
}

#[test]
fn a_stop_ends_at_an_unseen_push_and_a_labels_chain_with_its_label() {
    let rules = "gate = 'stc'\nautomatic = true\nlabels = { scaling = 'ltc' }";
    let mut project = Project::new(GitHub::new, rules);
    let mut pull = project.open("member", "Mate less", 1);
    project.expect_status(&pull.head, "pending");
    project.team.kill();
    project.say("member", &pull, "/elomill stop");
    project.push(&mut pull, 0, None);
    force_push_between_seconds(&project);
    project.team.serve();
    project.expect_status(&pull.head, "pending: Testing at stc");
    let worker = project.team.worker("rack");
    project.expect_status(&pull.head, "failure");
    drop(worker);

    project.forge.call(
        "member",
        "POST /issues/1/labels",
        &json!({ "labels": ["scaling"] }),
    );
    project.expect_status(&pull.head, "pending: Testing at ltc");
    project
        .forge
        .call("member", "DELETE /issues/1/labels", &Value::Null);
    project.expect_status(&pull.head, "error: Stopped at ltc");
}

#[test]
fn each_side_has_its_own_copy_of_a_presets_network() {
    let project = Project::new(GitHub::new, "");
    let settings = SETTINGS.replace("[presets.stc]", "[presets.stc]\nnetwork = 'n.nnue'");
    project.move_main("n.nnue", "old");
    project.move_main("elomill.toml", &settings);
    let mut pull = project.open("member", "Retrain", 5);
    project.engine.toy.git(&format!("switch {}", pull.branch));
    project.engine.toy.write("n.nnue", "new");
    project.push(&mut pull, 5, None);
    project.say("member", &pull, "/elomill stc");
    project.expect_status(&pull.head, "pending: Testing at stc");
    let settings = project.admin.read("/tests/1")["settings"].take();
    for (side, content) in [("dev", "new"), ("base", "old")] {
        let hash = elomill_proto::Digest::of(content).to_string();
        assert!(
            settings["engines"][side].to_string().contains(&hash),
            "{settings:#}"
        );
    }
}

#[test]
fn a_silent_copy_of_a_request_does_not_keep_its_status_pending() {
    let project = Project::new(GitHub::new, "");
    let pull = project.open("member", "Mate more", 5);
    let copy =
        json!({ "title": "Mine", "base": "main", "head": format!("stranger:{}", pull.head) });
    project.forge.call("stranger", "POST /pulls", &copy);
    project.say("member", &pull, "/elomill");
    project.expect_status(&pull.head, "pending");
    project.set_state(&pull, "closed");
    project.expect_status(&pull.head, "error: Closed");
}

#[test]
fn a_strangers_copy_of_a_request_leaves_its_status_alone_and_a_draft_waits() {
    let project = Project::new(GitHub::new, AUTOMATIC);
    let draft = json!({ "title": "Soon", "base": "main", "head": "weak", "draft": true });
    project.forge.call("member", "POST /pulls", &draft);
    let _worker = project.team.worker("rack");
    let pull = project.open("member", "Mate more", 5);
    project.expect_status(&pull.head, "success");
    let copy =
        json!({ "title": "Mine", "base": "main", "head": format!("stranger:{}", pull.head) });
    project.forge.call("stranger", "POST /pulls", &copy);
    wait_until("the copy is answered", || {
        project
            .forge
            .state()
            .log
            .iter()
            .any(|it| it.ends_with("/issues/3/comments"))
    });
    assert!(project.status(&pull.head).starts_with("success"));
    assert_eq!(project.states(), ["passed", "passed"]);
}
