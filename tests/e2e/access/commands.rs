//! The operator's commands, against a running `elomill serve`.

use serde_json::json;

use crate::support::{Gate, Team, Workspace, self_play};

#[test]
fn each_start_without_an_admin_prints_a_new_link_outside_the_logs() {
    let mut team = Team::start("--log-format json");
    let first = team.server().wait_for("/join/");
    assert!(!team.server().stderr().contains(&first));
    team.kill();
    team.serve();
    assert_ne!(team.server().wait_for("/join/"), first);
    let open = team.workspace.json("invite list");
    assert_eq!(open.as_array().unwrap().len(), 1);
    assert_eq!(open[0]["role"], "admin");
}

#[test]
fn revoking_a_token_from_another_process_sends_its_worker_away() {
    let team = Team::start("");
    let mut worker = team.worker("box");
    worker.wait_for("joined");
    let tokens = team.workspace.json("token list");
    assert_eq!(tokens[1]["role"], "worker");
    team.workspace
        .run(&format!("token revoke {}", tokens[1]["id"]))
        .with_code(0);
    let farewell = worker.finish().with_code(2).saying("revoked");
    assert!(!farewell.stderr.contains("clear text"));
    assert_eq!(team.workspace.json("token list"), json!([tokens[0]]));
}

#[test]
fn an_untrusted_test_is_played_once_an_admin_approves() {
    let team = Team::start("--private");
    let workspace = &team.workspace;
    let _worker = team.worker("box");
    let token = team.token("--role developer --untrusted");
    let remote = format!("--server {} --token {token}", team.address);
    let settings = format!("{} --depth 1 --games 2 --max-moves 5", self_play());
    let mut test = workspace.start(&format!("test {settings} {remote} --json"));
    test.wait_for("approval");

    workspace
        .run(&format!("list --server {}", team.address))
        .with_code(2)
        .saying("needs a token");
    workspace
        .run(&format!("approve 1 {remote}"))
        .with_code(2)
        .saying("admin");
    assert_eq!(
        workspace.json(&format!("priority 1 -2 {remote}"))["settings"]["priority"],
        -2
    );
    assert_eq!(workspace.json("approve 1")["approved"], true);
    assert_eq!(test.finish().with_code(0).json()["games"], 2);

    let log = workspace.json("audit-log --limit 2");
    assert_eq!(
        [&log[0]["action"], &log[1]["actor"]],
        ["approve-test", "guest"]
    );
}

#[test]
fn accounts_and_invitations_are_managed_with_no_coordinator_running() {
    let workspace = Workspace::new();
    let succeed = |line: &str| workspace.run(line).with_code(0).stdout;
    succeed("token create --role worker --owner lab");
    succeed("token create --role developer --owner lab --name laptop");
    assert!(succeed("token list").contains("laptop"));
    let lab = &workspace.json("account set lab --untrusted --disabled")[0];
    let settings = json!([lab["role"], lab["trusted"], lab["disabled"]]);
    assert_eq!(settings, json!(["developer", false, true]));
    workspace
        .run("token create --role worker --owner lab")
        .with_code(2)
        .saying("--enabled");

    succeed("account set lab --enabled");
    assert!(succeed("account reset lab").starts_with("/join/"));
    assert!(succeed("invite --role worker --days 1").starts_with("/join/"));
    succeed("invite revoke 1");
    assert_eq!(workspace.json("invite list")[0]["role"], "worker");
    workspace
        .run("invite --days 0")
        .with_code(2)
        .saying("90 days");
    workspace
        .run("account set nobody --trusted")
        .with_code(2)
        .saying("no account");
}

#[test]
fn links_have_the_public_address_and_never_the_port_of_a_local_test() {
    let mut team = Team::start("--public-url https://tests.example");
    assert_eq!(
        team.server().wait_for("public address is "),
        "https://tests.example"
    );
    for command in ["login", "invite"] {
        let link = team.workspace.run(command).with_code(0).stdout;
        assert!(link.starts_with("https://tests.example/"), "{link}");
    }

    team.kill();
    let workspace = &team.workspace;
    let gate = Gate::after(0, workspace, "engine");
    let mut test = workspace.start(&format!("test {} --depth 1", gate.flags()));
    test.wait_for("Dashboard: ");
    assert!(
        workspace
            .run("login")
            .stdout
            .starts_with("http://127.0.0.1:")
    );
    let invited = workspace.run("invite").saying("Start `elomill serve`");
    assert!(invited.stdout.starts_with("/join/"), "{invited:?}");
}

#[test]
fn a_developer_is_told_where_a_test_is_and_what_it_waits_for() {
    let team = Team::start("");
    let token = team.token("--role developer --untrusted");
    let remote = format!("--server {} --token {token}", team.address);
    let run = |line: &str| team.workspace.run(&format!("{line} {remote}"));
    for _ in 0..2 {
        let test = run(&format!("test {} --depth 1 --detach --pin", self_play()));
        let test = test.saying("do nothing with a server");
        assert!(test.stdout.contains("waits for approval"), "{test:?}");
    }

    let list = run("list");
    for word in [" guest ", " unapproved "] {
        assert_eq!(list.stdout.matches(word).count(), 2, "{list:?}");
    }
    assert_eq!(list.stderr.matches("elomill approve").count(), 1);
    let page = format!("http://{}/tests/2", team.address);
    assert!(run("show").stdout.contains(&page));
    run("resume").with_code(2).saying("give a number");
    let on_its_folder = team.workspace.run("resume").with_code(2);
    on_its_folder.saying("give a number");
}
