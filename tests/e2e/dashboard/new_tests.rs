//! Tests that are made, cloned and steered from forms and the API.

use serde_json::{Value, json};

use super::host::{Host, Published};
use super::user::{User, between, mistake_at};
use super::{MARKUP, play, submit};
use crate::local::toy::{START_POSITION, Toy};
use crate::support::{Team, wait_until};

pub fn with_engine() -> (Team, Published, User) {
    let (team, engine) = (Team::start(""), Published::new());
    let admin = User::admin(&team);
    engine.register(&admin);
    (team, engine, admin)
}

#[test]
fn a_branch_is_reviewed_submitted_once_approved_and_played() {
    let (team, _engine, admin) = with_engine();
    let author = admin.invite(&team, "newcomer", "developer", false);
    let key = between(&author.page("/tests/new"), "name=\"key\" value=\"", "\"").to_owned();
    let mut fields = vec![
        ("engine", "Toy"),
        ("dev", "faster"),
        ("key", &key),
        ("name", MARKUP),
    ];
    let review = author.post("/tests/new", &fields).expect(200);
    assert!(review.contains("core-hours") && review.contains("an admin approves"));
    assert!(!review.contains(MARKUP));
    assert_eq!(admin.read("/tests")["total"], 0);

    fields.extend([("preset", "quick"), ("step", "submit")]);
    for _ in 0..2 {
        assert_eq!(
            author.post("/tests/new", &fields).header("location"),
            Some("/tests/1")
        );
    }
    assert_eq!(team.show(1)["approved"], false);
    admin.call("POST /tests/1/approve", &Value::Null);
    let _worker = team.worker("rack");
    wait_until("the test has ended", || !team.show(1)["ended_at"].is_null());
    let test = team.show(1);
    assert_eq!(test["bench"], json!({ "dev": 2000, "base": 1000 }));
    assert_eq!(
        [&test["settings"]["engine"], &test["author"]],
        ["Toy", "newcomer"]
    );
}

#[test]
fn a_preview_has_the_chosen_files_and_what_the_test_should_cost() {
    let (_team, _engine, admin) = with_engine();
    admin.call("PUT /books/one.epd", &json!(START_POSITION));
    let network = admin.call("PUT /networks/new.nnue", &json!("weights"));
    let order = json!({
        "engine": "toy", "tc": "6+0.2", "threads": 2, "games": 1000,
        "book": "one.epd", "dev-network": "new.nnue", "option": ["Skill Level=3", "Clear Hash"],
    });
    let preview = admin.call("POST /tests/preview", &order);
    // Each engine has 6 s and 60 increments, on 2 cores.
    assert_eq!(preview["costs"][0]["core_hours"], 20.0);
    let settings = &admin.call("POST /tests", &order)["settings"];
    let dev = &settings["engines"]["dev"];
    assert_eq!(
        dev["program"]["build"]["network"]["location"]["blob"],
        network["sha256"]
    );
    assert_eq!(
        [&settings["book_name"], &dev["options"][3]["name"]],
        ["one.epd", "Clear Hash"]
    );

    let sprt = admin.call(
        "POST /tests/preview",
        &json!({ "engine": "Toy", "dev": "faster" }),
    );
    let preview = |sprt, option| {
        let order = json!({ "engine": "Toy", "seed": 1, "sprt": sprt, "option": option });
        admin.call("POST /tests/preview", &order)
    };
    assert_eq!(
        preview(json!([-0.5, 3]), json!({ "Hash": 32, "Style": "a b=c" })),
        preview(json!("-0.5,3"), json!(["Hash=32", "Style=\"a b=c\""]))
    );
    let [low, middle, high] =
        [0, 1, 2].map(|place| sprt["costs"][place]["games"].as_f64().unwrap());
    assert!(middle > low.max(high));
}

#[test]
fn a_mistake_is_shown_beside_its_field_and_nothing_typed_is_lost() {
    let (_team, _engine, admin) = with_engine();
    for (field, value, cause) in [
        ("dev", "fastre", "did you mean <code>faster</code>"),
        ("base", MARKUP, "has no branch"),
        ("preset", "ltd", "did you mean <code>ltc</code>"),
        ("tc", "10+", "8+0.08"),
        ("sprt", "5", "0,5"),
        ("option", "Hash=much", "not a whole number"),
    ] {
        let fields = [
            ("engine", "Toy"),
            ("dev-option", "A=1\r\nB=2"),
            (field, value),
        ];
        let page = admin.post("/tests/new", &fields).expect(400);
        let mistake = mistake_at(&page, field);
        assert!(mistake.contains(cause), "{field}: {mistake}");
        assert!(page.contains("A=1\r\nB=2</textarea>") && !page.contains(MARKUP));
    }
}

#[test]
fn a_request_cannot_name_a_file_an_option_or_another_host() {
    let (team, engine, admin) = with_engine();
    let book = team
        .workspace
        .write("own.epd", START_POSITION)
        .display()
        .to_string();
    let refusal = |key: &str, value: &str| {
        let (status, answer) =
            admin.try_call("POST /tests", &json!({ "engine": "Toy", key: value }));
        assert!(matches!(status, 400 | 404), "{key}: {answer}");
        answer["error"].as_str().unwrap().to_owned()
    };
    for key in ["repo", "dev-cmd", "dev-patch", "syzygy", "pgn", "data"] {
        assert!(
            refusal(key, &book).contains("no such setting here"),
            "{key}"
        );
    }
    for key in ["book", "network", "Book", "dev_network"] {
        assert!(refusal(key, &book).starts_with("there is no "), "{key}");
    }
    let proof = team.workspace.path("ran");
    assert!(
        refusal("dev", &format!("--upload-pack=touch '{}'", proof.display())).contains("no branch")
    );
    assert!(!proof.exists());

    engine.branch("nosy", |toy| {
        toy.write("elomill.toml", &format!("book = '{book}'"));
    });
    assert!(refusal("dev", "nosy").contains("not in the repository"));

    let library = Toy::in_rust();
    let pointing_to = |name: &str, url: &str| {
        engine.branch(name, |toy| {
            toy.write(
                ".gitmodules",
                &format!("[submodule \"lib\"]\npath = lib\nurl = {url}"),
            );
            std::fs::create_dir_all(toy.workspace.path("toy/lib")).unwrap();
            let commit = library.git("rev-parse HEAD");
            toy.git(&format!(
                "update-index --add --cacheinfo 160000,{},lib",
                commit.trim()
            ));
        });
    };
    let folder = library.workspace.path("toy").display().to_string();
    pointing_to("local", &folder);
    assert!(refusal("dev", "local").contains("may not name a folder"));
    let elsewhere = Host::start(|_, _| (404, Vec::new()));
    pointing_to("abroad", &elsewhere.url("/lib"));
    assert!(refusal("dev", "abroad").contains("own host"));

    engine
        .toy
        .git(&format!("clone --bare '{folder}' ../lib.git"));
    engine.toy.git("-C ../lib.git update-server-info");
    pointing_to("near", "../../lib.git");
    admin.call("POST /tests", &json!({ "engine": "Toy", "dev": "near" }));
}

#[test]
fn a_clone_keeps_all_that_is_not_changed_except_its_seed() {
    let team = Team::start("");
    let flags = "--dev-tc 40/1:30+0.25 --base-nodes 500 --option Skill=3 --sprt -1.75,0.25 \
                 --max-games 100 --alpha 0.1 --draw off --move-timeout 0.5 --weight 3";
    submit(&team, flags);
    let author = User::holding(&team, &team.developer_token);
    let clone = |changes| author.call("POST /tests/1/clone", &changes)["settings"].take();
    let original = team.show(1)["settings"].take();
    assert_eq!(clone(json!({ "seed": 1 })), original);
    assert_ne!(clone(json!({}))["seed"], 1);

    let longer = clone(json!({ "preset": "ltc", "games": 10, "dev-option": "Skill=4" }));
    let (dev, base) = (&longer["engines"]["dev"], &longer["engines"]["base"]);
    assert_eq!([&dev["limit"], &base["limit"]], ["40.0+0.4s"; 2]);
    let values = |side: &Value| [1, 2].map(|place| side["options"][place]["value"].clone());
    assert_eq!([values(dev), values(base)], [["64", "4"], ["64", "3"]]);
    assert_eq!(longer["goal"], json!({ "kind": "games", "pairs": 5 }));
    assert_eq!(dev["program"], original["engines"]["dev"]["program"]);
    let (status, refusal) = author.try_call("POST /tests/1/clone", &json!({ "dev": "other" }));
    assert_eq!((status, &refusal["field"]), (400, &json!("dev")));
}

#[test]
fn a_test_is_steered_through_the_api() {
    let team = Team::start("");
    let (admin, _worker) = (User::admin(&team), team.worker("rack"));
    let act = |path: &str| admin.call(&format!("POST /tests/{path}"), &Value::Null);
    play(&team, "--depth 1 --games 2");
    assert_eq!(act("1/workers/1/exclude")["games"], 0);
    assert_eq!(act("1/workers/1/restore")["games"], 2);

    submit(&team, "--threads 8");
    assert_eq!(act("2/stop")["state"], "stopped");
    assert_eq!(act("2/resume")["ended_at"], Value::Null);
    let raised = admin.call("POST /tests/2/priority", &json!({ "priority": 3 }));
    assert_eq!(raised["settings"]["priority"], 3);
}
