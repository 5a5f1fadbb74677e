//! What people do in a browser.

use serde_json::json;

use super::browser::{Browser, ENTER};
use super::{play_with_a_crash, submit, submit_an_edit};
use crate::support::Team;

const END: &str = "\u{E010}";
const LEFT: &str = "\u{E012}";

#[test]
#[ignore = "needs Chromium"]
fn a_test_is_followed_from_the_first_run_to_its_verdict() {
    let (team, browser) = (Team::start(""), Browser::start());
    browser.open(&team, "/");
    submit(
        &team,
        "--name Deeper --dev-depth 4 --base-depth 1 --sprt 0,100",
    );
    browser.wait_until("$('#test-1')?.innerText.includes('No worker is online')");
    assert_eq!(browser.eval("$('.first-run').checkVisibility()"), false);

    browser.eval("$('#open-1').focus()");
    submit(&team, "--name Other --threads 8");
    browser.wait_until("$('#test-2')");
    browser.press(ENTER);
    browser.wait_until("document.title.startsWith('Waiting: Deeper')");

    let _worker = team.worker("rack");
    browser.wait_until("document.title.startsWith('Passed: Deeper') && $('.chart polyline')");
    browser.eval("$('[data-copy=result-block]').focus()");
    browser.eval("void new MutationObserver((found) => (window.said ||= found[0].target.innerText)).observe(document.activeElement, { childList: true })");
    browser.press(ENTER);
    browser.wait_until("window.said === 'Copied'");

    browser.open(&team, "/");
    browser.eval("$('[name=q]').focus()");
    browser.press(&format!("deep{ENTER}"));
    browser.wait_until("$('#test-1') && !$('#test-2')");
    assert_eq!(browser.errors(), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn an_update_leaves_the_selection_and_open_details_alone() {
    let (team, browser) = (Team::start(""), Browser::start());
    let _worker = team.worker("rack");
    play_with_a_crash(&team);
    browser.open(&team, "/tests/1");
    browser.wait_until("$('#connection').innerText === 'Live'");
    browser.eval("($('details').open = true, $('summary').focus())");
    browser.eval("getSelection().selectAllChildren($('#result-block'))");

    let admin = team.token("--role admin");
    let exclude = format!("exclude 1 1 --server {} --token {admin}", team.address);
    team.workspace.run(&exclude).with_code(0);
    browser.wait_until("$('#connection').innerText.startsWith('Paused')");
    assert_eq!(
        browser.eval("String(getSelection()).includes('N: 4')"),
        true
    );

    browser.eval("getSelection().removeAllRanges()");
    browser.wait_until("$('#workers').innerText.includes('Excluded')");
    assert_eq!(
        browser.eval("$('details').open && $('summary') === document.activeElement"),
        true
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_game_is_stepped_through_and_every_page_fits_a_phone() {
    let (team, browser) = (Team::start(""), Browser::start());
    let _worker = team.worker("rack");
    play_with_a_crash(&team);
    submit_an_edit(&team);

    browser.open(&team, "/tests/1/games/2.1");
    let queen = "['x', 'y'].map((axis) => $('#board .black[href$=q]').getAttribute(axis))";
    browser.press(END);
    assert_eq!(browser.eval(queen), json!(["7", "4"]));
    browser.press(&format!("{LEFT}f"));
    assert_eq!(browser.eval(queen), json!(["4", "7"]));
    assert_eq!(
        browser.eval("$('#moves [aria-current]').innerText"),
        "2. g4"
    );

    let of_tests = [
        "/tests/1",
        "/tests/1/games",
        "/tests/1/games/1.1",
        "/tests/2",
        "/tests/2/diff",
    ];
    for path in ["/", "/workers", "/contributors", "/calculator"]
        .iter()
        .chain(&of_tests)
    {
        browser.assert_fits(&team, path);
    }
    assert_eq!(browser.errors(), json!([]));
}
