//! The pages, without a browser.

use std::io::BufRead;

use super::http::{get, send};
use super::{MARKUP, commit_project, play_with_a_crash, submit, submit_an_edit};
use crate::support::Team;

#[test]
fn every_page_shows_its_content_and_keeps_text_as_text() {
    let team = Team::start("");
    assert!(get(&team, "/").text().contains("The coordinator is ready"));
    let _worker = team.worker("rack");
    play_with_a_crash(&team);
    submit_an_edit(&team);

    let escaped = "&#60;script&#62;alert(1)";
    let typed = "%3Cscript%3Ealert(1)%3C/script%3E";
    for (path, status, content) in [
        ("/", 200, escaped),
        (&format!("/?q={typed}"), 200, escaped),
        ("/?q=absent", 200, "No test matches"),
        ("/tests/1", 200, "Crash of dev"),
        ("/tests/1/games?show=crash", 200, "/tests/1/games/1.2"),
        ("/tests/1/games/1.1", 200, "Base wins by crash"),
        ("/tests/1/games/2.2", 200, "Qh4#"),
        ("/tests/2/diff", 200, escaped),
        (
            "/workers",
            200,
            &format!("--server http://{}", team.address),
        ),
        ("/contributors", 200, "<b>worker</b>"),
        ("/calculator?sprt=0,5", 200, "95.0%"),
        (&format!("/calculator?sprt={typed}"), 400, escaped),
        (&format!("/?state={typed}"), 400, escaped),
        ("/tests/1/diff", 404, "ready executable"),
        ("/tests/1/games/0.1", 404, "such as 12.1"),
        ("/tests/1/games/3.1", 404, "has not played this pair"),
        ("/tests/9", 404, "There is no test 9"),
        ("/nowhere", 404, "nothing at this address"),
    ] {
        let reply = get(&team, path);
        assert_eq!(reply.status, status, "{path}");
        let policy = reply.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
        let page = reply.text();
        assert!(page.contains(content), "{path} lacks {content}:\n{page}");
        assert!(!page.contains(MARKUP), "{path}");
    }
}

#[test]
fn a_loopback_instance_answers_only_to_loopback_names() {
    let team = Team::start("");
    for path in ["/", "/api/v1/tests", "/live/tests"] {
        for (host, status) in [("localhost:1", 200), ("[::1]", 200), ("site.example", 421)] {
            let head = format!("GET {path} HTTP/1.0\r\nHost: {host}");
            assert_eq!(
                send(&team.address, &head, "").status,
                status,
                "{host}{path}"
            );
        }
    }
}

#[test]
fn a_feed_sends_everything_once_and_then_what_has_changed() {
    let team = Team::start("");
    submit(&team, "--name Unchanged");
    let lines = get(&team, "/live/tests").body.lines().map(Result::unwrap);
    let mut patches = lines.filter(|line| line.starts_with("data:"));
    assert!(patches.next().unwrap().contains("Unchanged"));

    submit(&team, "--name Newcomer");
    let patch = patches.find(|patch| patch.contains("Newcomer")).unwrap();
    assert!(!patch.contains("Unchanged"), "{patch}");
}

#[test]
fn an_approver_can_see_a_change_that_is_hidden_in_base() {
    let mut team = Team::start("");
    submit_an_edit(&team);
    commit_project(&team);
    team.workspace.write("project/harmless.c", "int x;\n");
    team.developer_token = team.token("--role developer --untrusted");
    let line = format!("test {} --repo project --depth 1 --detach", team.remote());
    team.workspace.run(&line).with_code(0);

    let own = get(&team, "/tests/2/diff").text();
    assert!(own.contains("The author supplied base too"));
    assert!(own.contains("harmless.c") && !own.contains("Makefile"));
    let whole = get(&team, "/tests/2/diff?against=1").text();
    assert!(whole.contains("harmless.c") && whole.contains("Makefile"));
    assert_eq!(get(&team, "/tests/2/diff?against=9").status, 404);
}
