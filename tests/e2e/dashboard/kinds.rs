//! Every kind of work from the form and the API, with forks, presets and default networks.

use serde_json::{Value, json};

use super::host::{Host, Published};
use super::new_tests::with_engine;
use super::user::{User, between, mistake_at};
use crate::local::toy::Toy;
use crate::support::Team;

pub fn with_mater() -> (Team, Published, User) {
    let (team, engine) = (Team::start(""), Published::mater());
    let admin = User::admin(&team);
    engine.register(&admin);
    (team, engine, admin)
}

fn order(mut settings: Value) -> Value {
    settings["engine"] = "Toy".into();
    settings
}

#[test]
fn every_kind_of_series_is_played_to_its_end() {
    let (team, engine, admin) = with_mater();
    let _worker = team.worker("rack");
    for (settings, kind, state, games) in [
        (
            json!({"dev": "strong", "sprt": "0,100", "then": ["sprt=0,150"]}),
            "chain",
            "passed",
            None,
        ),
        (
            json!({"kind": "race", "entrants": ["weak", "strong"], "base": "main", "sprt": "0,100"}),
            "race",
            "passed",
            None,
        ),
        (
            json!({"kind": "gauntlet", "dev": "main", "entrants": "weak\r\n\r\nmain Skill=4", "games": 4}),
            "gauntlet",
            "finished",
            Some(8),
        ),
        (
            json!({"kind": "tournament", "entrants": ["weak", "main", "strong"], "games": 4}),
            "tournament",
            "finished",
            Some(12),
        ),
        (
            json!({"kind": "history", "range": "start..strong", "games": 4}),
            "history",
            "finished",
            Some(8),
        ),
    ] {
        let body = order(settings);
        assert_eq!(admin.call("POST /tests/preview", &body)["series"], kind);
        admin.is_refused("POST /tests", &body, 400, "send it to /series");
        let id = admin.call("POST /series", &body)["id"].take();
        let series = admin.ended(&format!("/series/{id}"));
        assert_eq!(
            [&series["kind"], &series["state"]],
            [kind, state],
            "{series}"
        );
        assert!(
            games.is_none_or(|games| series["games"] == games),
            "{series}"
        );

        let (page, list) = (admin.send(&format!("GET /tests/{id}"), ""), admin.page("/"));
        assert_eq!(page.header("location"), Some(&*format!("/series/{id}")));
        assert_eq!(list.matches(&format!("id=\"series-{id}\"")).count(), 1);
        assert!(!list.contains("id=\"test-"));
        assert!(
            admin.found(&format!("q={id}")).len() >= 2,
            "the API keeps each test"
        );
    }
    let bisection = order(json!({"kind": "bisect", "range": "start..weak", "sprt": "-100,0"}));
    let id = admin.call("POST /series", &bisection)["id"].take();
    let culprit = admin.ended(&format!("/series/{id}"))["culprit"].take();
    assert_eq!(culprit, engine.toy.git("rev-parse weak").trim());
}

#[test]
fn a_tune_shows_its_changes_and_data_generation_its_positions() {
    let (team, engine, admin) = with_mater();
    let _worker = team.worker("rack");
    let params = "# Name, type, start\r\nSkill, int, 1, 0, 5, 1, 0.5\r\n";
    admin.call(
        "POST /tests",
        &order(json!({"kind": "tune", "dev": "main", "params": params, "iterations": 30})),
    );
    let now = admin.ended("/tests/1")["params"]["Skill"]
        .as_f64()
        .unwrap()
        .round();
    assert!(now > 1.0);
    let page = admin.page("/tests/1");
    let row = between(&page, "<td>Skill", "</tr>");
    assert!(
        row.contains(&format!(
            "1</td><td class=\"number\"><b>{now}</b></td><td class=\"number\">+{}<",
            now - 1.0
        )),
        "{row}"
    );
    let next = admin.call(
        "POST /tests",
        &order(json!({"kind": "tune", "dev": "main", "from": 1, "iterations": 1})),
    );
    assert_eq!(
        next["settings"]["goal"]["parameters"][0]["start"]
            .as_f64()
            .unwrap()
            .round()
            .to_string(),
        now.to_string()
    );

    let datagen = json!({"kind": "datagen", "dev": "weak", "games": 4, "random-plies": 0});
    admin.call("POST /tests", &order(datagen));
    let count = admin.ended("/tests/3")["positions"].as_u64().unwrap();
    let exported = admin
        .page("/api/v1/tests/3/export?format=text")
        .lines()
        .count();
    assert!(
        count > 1 && count == exported as u64,
        "{count} and {exported}"
    );
    let page = admin.page("/tests/3");
    assert!(page.contains(&format!("{count} positions")) && !page.contains("/rerun"));
    assert!(
        page.contains("data-phase=\"ended\"")
            && page.contains(engine.toy.git("rev-parse weak").trim())
    );
    let link = between(&page, "href=\"/tests/new?", "\">Generate more").replace("&#38;", "&");
    let body = format!("csrf=&games=2&{link}");
    assert!(
        admin
            .send("POST /tests/new", &body)
            .expect(200)
            .contains("Submit the data generation")
    );
}

#[test]
fn no_entrant_stage_or_parameter_is_taken_for_a_file() {
    let (team, _engine, admin) = with_mater();
    let secret = team
        .workspace
        .write("secret.patch", "Secret, int, 1, 0, 5, 1, 0.5");
    let path = secret.display().to_string();
    let entrant = |text: String| json!({"kind": "gauntlet", "dev": "main", "entrants": [text]});
    for (settings, cause) in [
        (entrant(format!("\"{path}\"")), "no branch"),
        (entrant("/bin/sh".to_owned()), "no branch"),
        (
            entrant("main cmd=/bin/sh".to_owned()),
            "no such setting here",
        ),
        (
            entrant(format!("main patch=\"{path}\"")),
            "no such setting here",
        ),
        (
            entrant(format!("main extra-file=\"{path}\"")),
            "no such setting here",
        ),
        (
            entrant(format!("main network=\"{path}\"")),
            "library has no network",
        ),
        (entrant("main repo=/tmp".to_owned()), "give a fork as"),
        (
            json!({"then": format!("book=\"{path}\"")}),
            "library has no book",
        ),
        (json!({"then": "syzygy=/tmp"}), "no such setting here"),
        (
            json!({"kind": "tune", "params": path}),
            "parameters, line 1",
        ),
        (json!({"dev-repo": path}), "give a fork as"),
        (json!({"kind": "race"}), "give from 1 to 64"),
        (json!({"kind": "history", "range": "main"}), "A..B"),
        (json!({"range": "start..main"}), "has no use for it"),
        (json!({"kind": "ladder"}), "tournament"),
    ] {
        admin.is_refused("POST /tests/preview", &order(settings), 400, cause);
    }
}

#[test]
fn a_fork_must_share_the_host_and_the_history_and_is_remembered() {
    let (team, engine, admin) = with_mater();
    let publish = |folder: &str, name: &str| {
        engine
            .toy
            .git(&format!("clone --bare '{folder}' ../{name}"));
        engine.toy.git(&format!("-C ../{name} update-server-info"));
        engine.host.url(&format!("/{name}"))
    };
    engine.branch("mine", |toy| toy.write("mine.txt", "only in the fork"));
    let (fork, commit) = (publish(".", "fork.git"), engine.toy.git("rev-parse mine"));
    engine.toy.git("branch -D mine");
    engine.toy.git("update-server-info");
    let stranger = Toy::in_rust();
    let unrelated = publish(
        &stranger.workspace.path("toy").display().to_string(),
        "other.git",
    );
    let elsewhere = Host::start(|_, _| panic!("another host was asked"));

    let author = admin.invite(&team, "author", "developer", true);
    let send = |repository: &str, dev| {
        author.post(
            "/tests/new",
            &[
                ("engine", "Toy"),
                ("dev-repo", repository),
                ("dev", dev),
                ("preset", "brief"),
                ("step", "submit"),
            ],
        )
    };
    for (repository, cause) in [
        (elsewhere.url("/fork.git"), "same host"),
        (unrelated, "shares no commit"),
    ] {
        assert!(mistake_at(&send(&repository, "main").expect(400), "dev-repo").contains(cause));
    }
    let listing = format!(
        "GET /engines/Toy/branches?fork={}",
        elsewhere.url("/fork.git")
    );
    admin.is_refused(&listing, &Value::Null, 400, "same host");
    assert!(
        admin
            .read(&format!("/engines/Toy/branches?fork={fork}"))
            .to_string()
            .contains("mine")
    );

    send(&fork, "mine").expect(303);
    let link = format!("{}/commit/{}", engine.host.url("/fork"), commit.trim());
    let page = author.page("/tests/1");
    assert!(
        page.contains(&format!("href=\"{link}\"")) && page.contains(&format!("<td>{fork}</td>"))
    );
    assert_eq!(team.show(1)["settings"]["engine"], "Toy");
    let diff = admin.read("/tests/1/diff");
    assert!(diff["files"][0]["path"] == "mine.txt" && diff["files"][1].is_null());

    let form = author.page("/tests/new");
    assert!(form.contains(&format!("value=\"{fork}\"")) && form.contains("value=\"brief\""));
    assert!(!admin.page("/tests/new").contains(&fork));
    assert!(
        !author
            .page("/tests/new?kind=tune")
            .contains("value=\"brief\"")
    );
}

#[test]
fn a_series_is_reviewed_again_if_a_branch_has_moved() {
    let (_team, engine, admin) = with_mater();
    let fields = [
        ("engine", "Toy"),
        ("kind", "race"),
        ("entrants", "weak\nstrong"),
    ];
    let submit = |review: &str| {
        let reviewed = between(review, "name=\"reviewed\" value=\"", "\"");
        admin.post(
            "/tests/new",
            &[&fields[..], &[("reviewed", reviewed), ("step", "submit")]].concat(),
        )
    };
    let review = admin.post("/tests/new", &fields).expect(200);
    engine.toy.git("branch --force strong faster");
    engine.toy.git("update-server-info");

    let again = submit(&review).expect(200);
    assert!(again.contains("has moved since the review") && admin.found("").is_empty());
    assert_eq!(submit(&again).header("location"), Some("/series/1"));
}

#[test]
fn an_engine_has_presets_settings_and_a_default_network_that_can_be_downloaded() {
    let (team, _engine, admin) = with_engine();
    for name in ["default", "secret"] {
        admin.call(&format!("PUT /networks/{name}.nnue"), &json!(name));
    }
    let change = json!({"network": "DEFAULT.nnue", "settings": "[presets.blitz]\ntc = '3+0.03'"});
    admin.is_refused(
        "PATCH /engines/Toy",
        &json!({"settings": "tc = 'slow'"}),
        400,
        "line 1",
    );
    admin.is_refused(
        "PATCH /engines/Toy",
        &json!({"network": "absent"}),
        404,
        "no network",
    );
    assert_eq!(
        admin.call("PATCH /engines/Toy", &change)["network"],
        "default.nnue"
    );
    let presets = admin.read("/engines/Toy/presets");
    assert_eq!(
        [0, 1, 2].map(|it| &presets[it]["name"]),
        ["stc", "ltc", "blitz"]
    );

    let networks = |settings| {
        let preview = admin.call("POST /tests/preview", &order(settings));
        ["dev", "base"].map(|side| {
            preview["settings"]["engines"][side]["program"]["build"]["network"]["name"].clone()
        })
    };
    assert_eq!(networks(json!({"preset": "blitz"})), ["default.nnue"; 2]);
    assert_eq!(
        networks(json!({"dev-network": "secret.nnue"})),
        ["secret.nnue", "default.nnue"]
    );
    assert_eq!(
        networks(json!({"base-network": "off"})),
        [json!("default.nnue"), Value::Null]
    );
    admin.is_refused(
        "DELETE /networks/default.nnue",
        &Value::Null,
        409,
        "default network of Toy",
    );

    let newcomer = admin.invite(&team, "newcomer", "developer", false);
    assert_eq!(newcomer.page("/api/v1/networks/default.nnue"), "default");
    newcomer.is_refused(
        "GET /networks/secret.nnue",
        &Value::Null,
        403,
        "until you are trusted",
    );
    assert!(
        !newcomer
            .page("/networks")
            .contains("/api/v1/networks/secret")
    );
    assert_eq!(admin.page("/api/v1/networks/secret.nnue"), "secret");
}
