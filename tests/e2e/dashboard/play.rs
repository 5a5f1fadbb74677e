//! `elomill play`: its server, and its page in a browser.

use serde_json::{Value, json};

use super::browser::{Browser, ENTER};
use super::http::{Reply, get, send};
use super::{MARKUP, commit_project};
use crate::support::scripted::{Quirk, Script};
use crate::support::{Running, Team, Workspace, engine, self_play, skip, tags, word};

/// A running `elomill play`.
struct Board {
    process: Running,
    address: String,
    path: String,
}

impl Board {
    fn start(workspace: &Workspace, arguments: &str) -> Self {
        let mut process = workspace.start(&format!("play {arguments}"));
        let url = process.wait_for("The board is at http://");
        let (address, path) = url.split_at(url.find('/').unwrap());
        Self {
            process,
            address: address.to_owned(),
            path: path.to_owned(),
        }
    }

    /// `program` with these further words.
    fn of(workspace: &Workspace, program: &std::path::Path, words: &str) -> Self {
        Self::start(workspace, &word(format!("{} {words}", word(program))))
    }

    fn post(&self, fen: &str, moves: &[&str], level: usize, ask: Option<&str>) -> Reply {
        let head = format!(
            "POST {} HTTP/1.0\r\nContent-Type: application/json",
            self.path
        );
        let body = json!({ "fen": fen, "moves": moves, "white": true, "level": level, "ask": ask });
        send(&self.address, &head, &body.to_string())
    }

    fn status_of(&self, path: &str) -> u16 {
        send(&self.address, &format!("GET {path} HTTP/1.0"), "").status
    }

    fn open_in(&self, browser: &Browser) {
        browser.visit(&format!("http://{}{}", self.address, self.path));
        browser.wait_until("$('#legal button')");
    }
}

fn sans(answer: &Value) -> Vec<&str> {
    let moves = answer["moves"].as_array().unwrap().iter();
    moves.map(|it| it["san"].as_str().unwrap()).collect()
}

const MATE_IN_ONE: &str = "7k/8/6K1/8/8/8/8/R7 w - - 0 1";

#[test]
fn a_program_plays_at_its_levels_and_only_for_whoever_has_the_address() {
    let workspace = Workspace::new();
    let board = Board::of(&workspace, engine(), &format!("Level=Club name={MARKUP}"));
    assert_eq!(
        [&*board.path, "/", "/api/v1/tests"].map(|it| board.status_of(it)),
        [200, 404, 404]
    );
    let page = send(&board.address, &format!("GET {} HTTP/1.0", board.path), "").text();
    assert!(
        page.contains("<option>Beginner") && !page.contains(MARKUP),
        "{page}"
    );

    let answer = board.post("", &["e4"], 2, Some("move")).json();
    assert_eq!(sans(&answer).len(), 2);
    let pgn = answer["pgn"].as_str().unwrap();
    assert_eq!(tags(pgn, "Black"), [format!("{MARKUP} (Beginner)")]);
    let scored = board
        .post("7k/8/5K2/8/8/8/8/R7 w - -", &[], 2, Some("score"))
        .json();
    assert!(
        scored["score"]
            .as_str()
            .unwrap()
            .starts_with("White mates in 2"),
        "{scored}"
    );
    let mated = board.post(MATE_IN_ONE, &["Ra8"], 0, Some("move")).json();
    assert_eq!(
        (&mated["outcome"], &mated["legal"]),
        (&json!("You win by checkmate"), &json!([]))
    );
    assert!(
        mated["pgn"]
            .as_str()
            .unwrap()
            .ends_with("\n1. Ra8# 1-0\n\n")
    );
    let chess960 = board
        .post("rk5r/8/8/8/8/8/8/RK5R w HAha -", &["O-O"], 0, Some("move"))
        .json();
    assert_eq!(
        tags(chess960["pgn"].as_str().unwrap(), "Variant"),
        ["Chess960"]
    );
    assert_eq!(board.post("", &[], 99, None).status, 400);

    board.process.signal(rustix::process::Signal::INT);
    board.process.finish().with_code(0);
}

#[test]
fn an_engine_that_crashes_is_explained_and_started_again() {
    let script = Script::playing("f2f3 e7e5 g2g4 d8h4")
        .with(Quirk::Exit)
        .only_in_search(1)
        .install();
    let workspace = Workspace::new();
    let board = Board::of(&workspace, &script.program(), "");
    let failed = board.post("", &["f3"], 0, Some("move"));
    assert_eq!(failed.status, 502);
    assert!(failed.text().contains("To try it again"));
    assert_eq!(
        sans(&board.post("", &["f3"], 0, Some("move")).json()),
        ["f3", "e5"]
    );
}

#[test]
fn a_ref_is_built_and_a_stored_side_keeps_its_options() {
    let team = Team::start("");
    let script = format!("#!/bin/sh\nexec {}\n", word(engine()));
    team.workspace.write("project/engine.sh", script);
    team.workspace
        .write("project/Makefile", "all:\n\tinstall engine.sh $(EXE)\n");
    commit_project(&team);
    let board = Board::start(&team.workspace, "'main repo=project depth=3'");
    assert!(board.process.stderr().contains("building dev"));
    assert_eq!(
        sans(&board.post(MATE_IN_ONE, &[], 0, Some("move")).json()),
        ["Ra8#"]
    );

    let sides = format!("{} --tc 1+0 --base-option Level=Club", self_play());
    let remote = team.remote();
    team.workspace
        .run(&format!("test {remote} {sides} --detach"))
        .with_code(0);
    for (side, first) in [("1:dev", "Full strength"), ("last:base", "As given")] {
        let board = Board::start(&team.workspace, &format!("{side} {remote}"));
        let page = send(&board.address, &format!("GET {} HTTP/1.0", board.path), "").text();
        assert!(
            page.contains(&format!("\"level\"><option>{first}")),
            "{page}"
        );
        assert_eq!(get(&team, &board.path).status, 404);
    }
    let as_worker = format!(
        "1:dev --server {} --token {}",
        team.address, team.worker_token
    );
    for (engine, cause) in [
        (&*as_worker, "trusted developer"),
        ("1", "12:dev"),
        ("9:dev", "9"),
        ("./missing", "missing"),
    ] {
        team.workspace
            .run(&format!("play {engine}"))
            .with_code(2)
            .saying(cause);
    }
}

#[test]
fn someone_elses_engine_is_confined() {
    let team = Team::start("");
    let (mark, remote) = (team.workspace.path("mark"), team.remote());
    let answers = "case $line in uci) echo uciok;; isready) echo readyok;; esac";
    let script = format!(
        "#!/bin/sh\ntouch {}\nwhile read -r line; do {answers}; done\n",
        word(&mark)
    );
    team.workspace.write("project/engine.sh", script);
    team.workspace
        .write("project/Makefile", "all:\n\tinstall engine.sh $(EXE)\n");
    commit_project(&team);
    team.workspace
        .run(&format!("test {remote} --repo project --depth 1 --detach"))
        .with_code(0);
    // The second reads the team's own data folder.
    for line in [format!("play 1:dev {remote}"), "play 1:dev".to_owned()] {
        let mut command = team.workspace.command(&line);
        command.env_remove("ELOMILL_NO_SANDBOX");
        if let Err(refusal) = Running::start(command).try_wait_for("The board is at") {
            assert!(refusal.contains("--no-sandbox"), "{refusal}");
            return skip(refusal.lines().next().unwrap());
        }
        assert!(!mark.exists(), "{line}");
    }
    Board::start(&team.workspace, "1:dev --no-sandbox");
    assert!(mark.exists());
}

const LIST: &str =
    "[...document.querySelectorAll('#moves button')].map((it) => it.textContent).join(' ')";

fn square(name: &str) -> String {
    format!("#board rect[data-square={name}]")
}

#[test]
#[ignore = "needs Chromium"]
fn a_game_is_played_by_clicks_drags_and_keys() {
    let script = Script::playing("e2e4 e7e5 f1c4 b8c6 d1h5 g8f6 h5f7").install();
    let (workspace, browser) = (Workspace::new(), Browser::start());
    let board = Board::of(&workspace, &script.program(), "");
    board.open_in(&browser);
    let wait_for = |moves: &str| browser.wait_until(&format!("{LIST} === '{moves}'"));

    browser.click(&square("e2"));
    let targets =
        "[...document.querySelectorAll('#board > circle')].map((it) => it.dataset.square).sort()";
    assert_eq!(browser.eval(targets), json!(["e3", "e4"]));
    browser.click(&square("e4"));
    wait_for("1. e4 e5");
    browser.drag(&square("f1"), &square("f4"));
    browser.drag(&square("f1"), &square("c4"));
    wait_for("1. e4 e5 2. Bc4 Nc6");
    browser.fill("#move", &format!("Qh6{ENTER}"));
    browser.wait_until("$('#mistake').innerText.includes('not a legal move')");
    assert_eq!(browser.errors().as_array().unwrap().len(), 1);
    browser.fill("#move", &format!("qh5{ENTER}"));
    wait_for("1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6");

    browser.click("#take-back");
    wait_for("1. e4 e5 2. Bc4 Nc6");
    board.open_in(&browser);
    wait_for("1. e4 e5 2. Bc4 Nc6");
    browser.eval("[...$('#legal').children].find((it) => it.textContent === 'Qh5').click()");
    wait_for("1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6");
    browser.drag(&square("h5"), &square("f7"));
    browser.wait_until("$('#status').innerText === 'You win by checkmate'");
    browser.wait_until("$('#pgn').textContent.endsWith('4. Qxf7# 1-0\\n\\n')");
    assert_eq!(browser.eval("document.documentElement.scrollWidth"), 390);
    assert_eq!(browser.errors(), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_colour_level_position_and_view_are_chosen() {
    let (workspace, browser) = (Workspace::new(), Browser::start());
    let board = Board::of(&workspace, engine(), "nodes=2000");
    board.open_in(&browser);
    browser.fill("#level", "Club");
    browser.fill("#colour", "Black");
    browser.fill("#start", &format!("8/8/8/8/8/k7/7p/K7 w - - 0 50{ENTER}"));
    browser.wait_until(&format!("{LIST} === '50. Kb1'"));
    assert_eq!(
        browser.eval(&format!("$('{}').getAttribute('y')", square("h1"))),
        "0"
    );
    browser.click("#ask-score");
    browser.wait_until("/^For White: ([-−]|Black mates)/.test($('#score').innerText)");

    browser.drag(&square("h2"), &square("h1"));
    browser.wait_until("$('#promotion').children.length === 4");
    browser.eval("[...$('#promotion').children].find((it) => it.textContent === 'h1=R+').click()");
    browser.wait_until(&format!("{LIST} === '50. Kb1 h1=R+ 51. Kc2'"));
    browser.wait_until("$('#pgn').textContent.includes('(Club)')");

    let visible = "['#board', '#moves'].map((it) => $(it).checkVisibility())";
    for (view, shown) in [("list", [false, true]), ("board", [true, false])] {
        browser.eval(&format!(
            "($('#view').value = '{view}', $('#new-game').dispatchEvent(new Event('change')))"
        ));
        assert_eq!(browser.eval(visible), json!(shown));
    }
    assert_eq!(browser.errors(), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_search_ends_with_a_take_back_but_not_with_a_refused_request() {
    let (workspace, browser) = (Workspace::new(), Browser::start());
    let board = Board::of(&workspace, engine(), "movetime=3600000");
    board.open_in(&browser);
    browser.fill("#move", &format!("e4{ENTER}"));
    browser.wait_until("$('#status').innerText.includes('thinking')");
    browser.fill("#start", &format!("nonsense{ENTER}"));
    browser.wait_until("$('#mistake').innerText.includes('not a FEN') && $('#retry').hidden");
    browser.click("#take-back");
    browser.wait_until(&format!("{LIST} === ''"));
    browser.fill("#level", "Club");
    browser.fill("#move", &format!("d4{ENTER}"));
    browser.wait_until("$('#moves').children.length === 2");
}
