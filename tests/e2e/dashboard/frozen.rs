//! What a form and a clone keep as it was when it was reviewed or first submitted.

use std::fs;

use serde_json::json;

use super::new_tests::with_engine;
use super::user::{User, between};
use crate::local::toy::{START_POSITION, Toy};
use crate::support::{Team, Workspace, self_play};

#[test]
fn submit_takes_the_commits_that_were_reviewed() {
    let (team, engine, admin) = with_engine();
    let tip = |branch: &str| {
        engine
            .toy
            .git(&format!("rev-parse {branch}"))
            .trim()
            .to_owned()
    };
    let reviewed_commits = [tip("faster"), tip("main")];
    let mut fields = vec![("engine", "Toy"), ("dev", "faster"), ("base", "main")];
    let review = admin.post("/tests/new", &fields).expect(200);
    let reviewed = between(&review, "name=\"reviewed\" value=\"", "\"");
    for branch in ["faster", "main"] {
        engine.toy.git(&format!("switch {branch}"));
        engine.toy.set_nodes("3000");
        engine.toy.commit("Push");
    }
    engine.toy.git("update-server-info");

    let origins = |id, key: &str| {
        let test = team.show(id);
        ["dev", "base"].map(|side| test["settings"]["origins"][side][key].clone())
    };
    fields.extend([("reviewed", reviewed), ("step", "submit")]);
    admin.post("/tests/new", &fields).expect(303);
    assert_eq!(origins(1, "commit"), reviewed_commits);
    assert_eq!(origins(1, "label"), ["faster", "main"]);

    fields[1] = ("dev", "main");
    admin.post("/tests/new", &fields).expect(303);
    assert_eq!(origins(2, "commit"), [tip("main"), tip("main")]);
}

#[test]
fn a_clone_has_the_engines_own_preset_and_keeps_a_stale_base_warning() {
    let (team, toy) = (Team::start(""), Toy::in_c());
    toy.git("branch topic");
    toy.set_nodes("2000");
    toy.commit("Move on");
    toy.git("switch topic");
    toy.write("src/Makefile", "all:\n\ttouch $(EXE)\n");
    toy.write("src/long.epd", START_POSITION);
    toy.commit("Add a folder");
    toy.git("switch main");
    toy.git("checkout topic -- src");
    toy.commit("Add it too");
    // It is in no snapshot, since it is outside the build's folder.
    let project = "resign = false\n[build]\nfolder = 'src'\nself-contained = true\n\
                   [presets.ltc]\ntc = '60+0.6'\nbook = 'src/long.epd'";
    toy.write("elomill.toml", project);
    let flags = "--dev topic --base main --resign 'movecount=9 score=900' --sprt -5,0 --detach";
    toy.run(&format!("test {flags} {}", team.remote()))
        .with_code(0);

    let author = User::holding(&team, &team.developer_token);
    let preview = author.call("POST /tests/1/clone/preview", &json!({ "preset": "ltc" }));
    let settings = &preview["settings"];
    assert_eq!(settings["engines"]["base"]["limit"], "60.0+0.6s");
    assert_eq!(settings["book_name"], "long.epd");
    assert_eq!(settings["rules"], team.show(1)["settings"]["rules"]);
    let warnings = preview["warnings"].to_string();
    assert!(warnings.contains("base has 2 commits") && warnings.contains("`ltc-simplify`"));
}

#[test]
fn a_clone_of_a_local_test_keeps_its_pins() {
    let workspace = Workspace::new();
    workspace.write("my.nnue", "first");
    let flags = "--option EvalFile=./my.nnue --depth 1 --games 2";
    workspace.run(&format!("test {} {flags}", self_play()));
    workspace.write("my.nnue", "other");
    let mut team = Team::on(workspace, "");
    let token = fs::read_to_string(team.workspace.path("data/local.token")).unwrap();
    User::holding(&team, token.trim()).call("POST /tests/1/clone", &json!({}));
    team.kill();
    let resumed = team.workspace.run("resume 2").with_code(3);
    resumed.saying("my.nnue has changed");
}
