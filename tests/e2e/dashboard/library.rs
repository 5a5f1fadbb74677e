//! Engines, books and networks.

use serde_json::{Value, json};

use super::MARKUP;
use super::host::Published;
use super::user::{User, mistake_at};
use crate::local::toy::START_POSITION;
use crate::support::Team;

#[test]
fn an_engine_is_a_repository_on_a_host_that_answers() {
    let (team, engine) = (Team::start(""), Published::new());
    let admin = User::admin(&team);
    let (folder, proof) = (engine.toy.workspace.path("toy"), team.workspace.path("ran"));
    for url in [
        folder.display().to_string(),
        format!("file://{}", folder.display()),
        format!("--upload-pack=touch '{}'", proof.display()),
        engine.host.url("/absent"),
    ] {
        let page = admin
            .post("/engines", &[("name", "Toy"), ("url", &url)])
            .expect(400);
        let cause = if url.starts_with("http") {
            "cannot read"
        } else {
            "https://HOST/PATH"
        };
        assert!(mistake_at(&page, "url").contains(cause), "{url}");
    }
    assert!(!proof.exists());

    engine.register(&admin);
    for (name, status) in [("toy", 409), (MARKUP, 400)] {
        let page = admin
            .post("/engines", &[("name", name), ("url", &engine.url())])
            .expect(status);
        assert!(!mistake_at(&page, "name").is_empty() && !page.contains(MARKUP));
    }
    assert_eq!(admin.read("/engines")[0]["url"], engine.url());
    assert_eq!(
        admin.read("/engines/Toy/branches"),
        json!(["faster", "main"])
    );
    admin.call("DELETE /engines/Toy", &Value::Null);
    assert_eq!(admin.read("/engines"), json!([]));
}

#[test]
fn a_book_is_checked_and_only_its_uploader_or_an_admin_removes_it() {
    let team = Team::start("");
    let uploader = User::admin(&team).invite(&team, "tuner", "developer", false);
    uploader
        .upload("/books", "start.epd", START_POSITION)
        .expect(303);
    for (name, content, status, field, cause) in [
        ("start.epd", "other", 409, "name", "is taken"),
        ("../start.epd", "other", 400, "name", "letters, digits"),
        ("twin.epd", START_POSITION, 409, "file", "as start.epd"),
        (
            "bad.pgn",
            "1. e4 e5 2. Ke3 *",
            400,
            "file",
            "bad.pgn, line 1",
        ),
        ("empty.epd", "", 400, "file", "is empty"),
    ] {
        let page = uploader.upload("/books", name, content).expect(status);
        let mistake = mistake_at(&page, field);
        assert!(mistake.contains(cause), "{name}: {mistake}");
    }

    let other = User::holding(&team, &team.developer_token);
    let shuffled = json!("bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf -");
    assert_eq!(
        other.call("PUT /books/frc.epd", &shuffled)["chess960"],
        true
    );
    assert_eq!(other.read("/books")[1]["openings"], 1);
    assert_eq!(
        other.try_call("DELETE /books/start.epd", &Value::Null).0,
        403
    );
    uploader.post("/books/start.epd/remove", &[]).expect(303);
    User::admin(&team).call("DELETE /books/frc.epd", &Value::Null);
    assert_eq!(other.read("/books"), json!([]));
}

#[test]
fn a_large_network_arrives_whole_unless_it_is_over_the_quota() {
    let team = Team::start("--upload-quota 1");
    let (admin, weights) = (User::admin(&team), "weights\r\n--edg".repeat(1 << 20));
    admin.upload("/networks", "big.nnue", &weights).expect(303);
    let sha256 = elomill_proto::Digest::of(&weights).to_string();
    assert_eq!(admin.read("/networks")[0]["sha256"], sha256);

    let newcomer = admin.invite(&team, "newcomer", "developer", false);
    let page = newcomer
        .upload("/networks", "own.nnue", &weights)
        .expect(413);
    assert!(mistake_at(&page, "file").contains("may upload 1 MiB"));
}

#[test]
fn a_bare_name_that_is_no_file_is_looked_up_in_the_library() {
    let (mut team, engine) = (Team::start(""), Published::new());
    let admin = User::admin(&team);
    engine.register(&admin);
    engine.branch("shelved", |toy| {
        toy.write(
            "elomill.toml",
            "book = 'uho.epd'\n[build]\nnetwork = 'big.nnue'",
        );
    });
    let newcomer = admin.invite(&team, "newcomer", "developer", false);
    let token = json!({ "name": "cli", "role": "developer", "owner": "newcomer" });
    let token = admin.call("POST /tokens", &token)["secret"].take();
    let remote = format!(
        "--server {} --token {}",
        team.address,
        token.as_str().unwrap()
    );
    let run = |flags: &str| engine.toy.run(&format!("test {remote} --detach {flags}"));
    let order = json!({ "engine": "Toy", "dev": "shelved" });

    let (status, refusal) = admin.try_call("POST /tests", &order);
    assert_eq!(status, 400);
    for place in ["not in the repository", "library has no network"] {
        assert!(
            refusal["error"].as_str().unwrap().contains(place),
            "{refusal}"
        );
    }
    let refused = run("--book uho.epd").with_code(2);
    refused.saying("No such file").saying("library has no book");

    newcomer
        .upload("/books", "UHO.epd", START_POSITION)
        .expect(303);
    let network = admin.call("PUT /networks/big.nnue", &json!("weights"));
    admin.call("POST /tests", &order);
    run("--dev shelved").with_code(0);
    run("--book uho.epd --network big.nnue").with_code(0);
    run("--book books/uho.epd").with_code(2);
    engine.toy.write("big.nnue", "my own");
    run("--book uho.epd --network big.nnue").with_code(0);
    let own = json!(elomill_proto::Digest::of("my own"));
    for id in 1..=4 {
        let settings = &team.show(id)["settings"];
        let used = &settings["engines"]["dev"]["program"]["build"]["network"]["location"]["blob"];
        assert_eq!(settings["book_name"], "UHO.epd");
        assert_eq!(used, if id < 4 { &network["sha256"] } else { &own });
    }

    team.kill();
    let unanswered = run("--book uho.epd").with_code(3);
    unanswered.saying("library cannot be asked");
}
