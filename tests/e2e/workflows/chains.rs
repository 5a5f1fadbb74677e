//! `--then`, `--precision` and the median-unbiased Elo.

use serde_json::json;

use super::{QUICK, column, install};
use crate::local::toy::Toy;
use crate::support::{Team, Workspace, wait_until};

const ENGINES: &str = "--dev-cmd ./strong --base-cmd ./weak";
const STAGE: &str = "sprt=0,150 nodes=1 hash=1";

fn with_engines(workspace: &Workspace) -> &Workspace {
    install(workspace, "strong", 4);
    install(workspace, "weak", 1);
    workspace
}

#[test]
fn one_exit_status_covers_a_chain() {
    let workspace = Workspace::new();
    let chain = |flags: &str| {
        with_engines(&workspace).run(&format!(
            "test {ENGINES} {QUICK} --sprt 0,150 {flags} --json"
        ))
    };
    let passed = chain(&format!("--then '{STAGE}'")).with_code(0).json();
    assert_eq!(
        (&passed["state"], column(&passed, "/status")),
        (&json!("passed"), json!(["passed", "passed"]))
    );
    assert_eq!(column(&passed, "/test/settings/seed"), json!([1, 2]));

    let weakened = format!("--then '{STAGE} base-option=Depth=6' --then ltc");
    let failed = chain(&weakened).with_code(1).json();
    assert_eq!(
        column(&failed, "/status"),
        json!(["passed", "failed", "not played"])
    );
    chain("--then 'nodes=1 max-games=2'").with_code(3);
    chain("--then 'nodes=1 option=Hsah=1'")
        .with_code(2)
        .saying("did you mean \"Hash\"?");
    chain("--then lct")
        .with_code(2)
        .saying("the stage \"lct\": `preset`");
    assert_eq!(workspace.json("list --series").as_array().unwrap().len(), 4);
}

#[test]
fn a_chain_keeps_its_engines_and_a_named_preset_its_games() {
    let toy = Toy::in_c();
    toy.git("tag v1");
    toy.set_nodes("2000");
    let presets = "[presets.stc]\nbase = 'v1'\n[presets.brief]\nnodes = 1\ngames = 2\n";
    toy.write("elomill.toml", presets);
    toy.commit("Grow");
    let chain = toy.test("--then brief").with_code(0).json();
    assert_eq!(column(&chain, "/test/bench/base"), json!([1000, 1000]));

    let gauntlet = toy.run("gauntlet v1 --preset brief --book ../start.epd --json");
    assert_eq!(gauntlet.with_code(0).json()["games"], 2);
}

#[test]
fn a_chain_goes_on_by_itself_through_a_stop_and_a_restart() {
    let mut team = Team::start("");
    let (remote, flags) = (
        team.remote(),
        format!("{ENGINES} {QUICK} --sprt 0,150 --then '{STAGE}'"),
    );
    with_engines(&team.workspace).json(&format!("test {flags} {remote} --detach"));
    assert_eq!(
        team.workspace.json(&format!("stop 1 {remote}"))["state"],
        "stopped"
    );
    team.workspace.json(&format!("resume 1 {remote} --detach"));
    let _worker = team.worker("rack");
    wait_until("the first stage has games", || team.show(2)["games"] != 0);
    team.kill();
    team.serve();
    wait_until("the chain has ended", || team.show(1)["state"] != "running");
    assert_eq!(
        column(&team.show(1), "/status"),
        json!(["passed", "passed"])
    );
    assert_eq!(column(&team.show(1), "/test/id"), json!([2, 3]));
}

#[test]
fn a_verdict_comes_with_the_unbiased_elo_and_a_precision_is_kept() {
    let workspace = Workspace::new();
    let engines = "--dev-cmd ./strong --base-cmd ./weak --dev-option Depth=5 --base-option Depth=4";
    let sprt = with_engines(&workspace).json(&format!("test {engines} {QUICK} --sprt 0,60"));
    let [low, elo, high] =
        ["low", "elo", "high"].map(|key| sprt["unbiased"][key].as_f64().unwrap());
    assert!(
        low < elo && elo < high && elo < sprt["elo"].as_f64().unwrap(),
        "{sprt}"
    );
    assert!(
        workspace
            .run("show 1")
            .stdout
            .contains("Median-unbiased Elo")
    );

    let measured = workspace.json(&format!("test {engines} {QUICK} --precision 90"));
    assert_eq!(
        (&measured["state"], &measured["unbiased"]),
        (&json!("finished"), &json!(null))
    );
    assert!(
        (60.0..=90.0).contains(&measured["elo_error95"].as_f64().unwrap()),
        "{measured}"
    );
    workspace
        .run(&format!(
            "test {engines} {QUICK} --precision 1 --max-games 4"
        ))
        .with_code(3);
}
