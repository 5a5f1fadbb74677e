//! A team's daily work in a browser.

use serde_json::json;

use super::browser::{Browser, ENTER, TAB};
use super::kinds::with_mater;
use super::user::PASSWORD;
use crate::support::Team;

fn log_in(team: &Team, name: &str) -> Browser {
    let browser = Browser::start();
    browser.open(team, "/login");
    browser.fill("#field-name", &format!("{name}{TAB}{PASSWORD}{ENTER}"));
    browser.wait_until("location.pathname === '/'");
    browser
}

#[test]
#[ignore = "needs Chromium"]
fn each_kind_of_work_is_submitted_from_the_one_form() {
    let (team, _engine, admin) = with_mater();
    admin.invite(&team, "author", "developer", true);
    let browser = log_in(&team, "author");
    let two = format!("weak{ENTER}strong");
    for (kind, title, fields) in [
        ("test", "Chain", &[("dev", "strong"), ("then", "ltc")][..]),
        (
            "tune",
            "Tune",
            &[("dev", "main"), ("params", "Skill, int, 1, 0, 5, 1, 0.5")],
        ),
        (
            "datagen",
            "Data generation",
            &[("dev", "main"), ("preset", "brief")],
        ),
        ("race", "Race", &[("entrants", &two)]),
        (
            "gauntlet",
            "Gauntlet",
            &[("dev", "main"), ("entrants", &two)],
        ),
        ("tournament", "Tournament", &[("entrants", &two)]),
        ("history", "History", &[("range", "start..strong")]),
        ("bisect", "Bisection", &[("range", "start..weak")]),
    ] {
        browser.open(&team, "/tests/new");
        browser.fill(&format!(".chips [href*=\"kind={kind}\"]"), ENTER);
        browser.wait_until(&format!(
            "location.search.includes('{kind}') && $('#presets button')"
        ));
        for (name, keys) in fields {
            browser.fill(&format!("#field-{name}"), keys);
        }
        browser.fill("#field-name", ENTER);
        browser.wait_until("$('#review') || $('.mistake')");
        assert_eq!(
            browser.eval("$('.mistake')?.innerText ?? $('[value=submit]').innerText"),
            format!("Submit the {}", title.to_lowercase())
        );
        assert_eq!(browser.eval("document.documentElement.scrollWidth"), 390);
        browser.fill("[value=submit]", ENTER);
        browser.wait_until("/^.(tests|series).[0-9]+$/.test(location.pathname)");
    }
    browser.assert_fits(&team, "/");
    assert_eq!(
        browser.eval("document.querySelectorAll('.tests .name').length"),
        8
    );
    assert_eq!(browser.errors(), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_test_is_approved_extended_edited_rerun_and_purged() {
    let (team, engine, admin) = with_mater();
    admin.invite(&team, "keeper", "admin", true);
    let newcomer = admin.invite(&team, "newcomer", "developer", false);
    let order = [
        ("engine", "Toy"),
        ("dev", "strong"),
        ("sprt", "0,100"),
        ("max-games", "2"),
        ("step", "submit"),
    ];
    newcomer.post("/tests/new", &order).expect(303);
    let (browser, _worker) = (log_in(&team, "keeper"), team.worker("rack"));

    browser.assert_fits(&team, "/approvals");
    let is_cut_off = "[...document.querySelectorAll('.top a')].some((it) => it.getBoundingClientRect().right > 390)";
    assert_eq!(browser.eval(is_cut_off), false);
    browser.wait_until("$('.diff .added')?.innerText.includes('skill=5')");
    browser.fill("[formaction$=approve]", ENTER);
    browser.wait_until("$('.empty')");
    browser.open(&team, "/tests/1");
    browser.wait_until("$('[name=max-games]').checkVisibility()");
    browser.fill("[name=max-games]", &format!("off{ENTER}"));
    browser.wait_until(
        "document.title.startsWith('Passed') && $('[action$=clone]').checkVisibility()",
    );
    browser.fill("[action$=clone] button", ENTER);
    browser.wait_until("$('#review') || $('.mistake')");
    let page = browser.eval("$('main').innerText").to_string();
    assert!(
        page.contains("40.0+0.4s") && page.contains("strong, ltc"),
        "{page}"
    );

    browser.open(&team, "/tests/1/edit");
    browser.fill("#field-notes", "Worth keeping");
    browser.fill("#field-name", &format!("Renamed{ENTER}"));
    browser.wait_until(
        "$('h1')?.innerText === 'Renamed' && $('#notes').innerText === 'Worth keeping'",
    );
    browser.answer("[formaction$=rerun]", true);
    browser.wait_until("location.pathname === '/tests/2'");
    browser.answer("[formaction$=\"/delete\"]", true);
    browser.fill("[formaction$=undelete]", ENTER);
    browser.answer("[formaction$=\"/delete\"]", true);
    browser.answer("[formaction$=purge]", true);
    browser.wait_until("location.search === '?deleted=true'");
    assert_eq!(
        [admin.found(""), admin.found("deleted=true")],
        [vec![1], vec![]]
    );

    browser.open(&team, "/tests/new");
    browser.fill("#presets :last-child", ENTER);
    assert_eq!(browser.eval("$('#field-preset').value"), "brief");
    let settings = json!({"name": "Tunable", "url": engine.url()});
    engine
        .toy
        .write("elomill.toml", "[presets.tune-ltc]\n[presets.tune-stc]");
    engine.toy.commit("Add presets");
    engine.toy.git("update-server-info");
    admin.call("POST /engines", &settings);
    browser.open(&team, "/tests/new?kind=tune&engine=Tunable");
    browser.wait_until("$('#field-preset').value === 'tune-stc'");

    browser.open(&team, "/workers/1");
    browser.answer("[formaction$=block]", true);
    browser.wait_until("$('h1 .badge')?.innerText === 'Blocked'");
    assert_eq!(browser.errors(), json!([]));
}
