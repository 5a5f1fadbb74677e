//! What people do in a browser once they have logged in, by keyboard alone.

use serde_json::json;

use super::browser::{Browser, ENTER, TAB};
use super::host::Published;
use super::user::{PASSWORD, User, path_of};
use super::{MARKUP, submit};
use crate::local::toy::START_POSITION;
use crate::support::Team;

#[test]
#[ignore = "needs Chromium"]
fn the_first_admin_gets_from_the_printed_link_to_a_result() {
    let (mut team, engine, browser) =
        (Team::start("--private"), Published::new(), Browser::start());
    let link = format!("/join/{}", team.server().wait_for("/join/"));
    browser.open(&team, &link);
    browser.fill("#field-name", &format!("keeper{TAB}{PASSWORD}{ENTER}"));
    browser.wait_until("$('.first-run') && $('#connection').innerText === 'Live'");

    browser.open(&team, "/engines");
    browser.fill("#field-name", &format!("Toy{TAB}{}{ENTER}", engine.url()));
    browser.wait_until("$('table')?.innerText.includes('Test a branch')");
    browser.open(&team, "/books");
    browser.choose_file(
        "#field-file",
        &team.workspace.write("one.epd", START_POSITION),
    );
    browser.fill("#field-name", ENTER);
    browser.wait_until("$('table')?.innerText.includes('one.epd')");

    browser.open(&team, "/tests/new");
    browser.wait_until("$('#choices-dev option')?.value === 'faster'");
    browser.fill("#field-dev", "fastre");
    browser.wait_until("$('#presets button')?.innerText === 'stc'");
    browser.fill("#field-preset", "quick");
    browser.fill("#field-name", &format!("{MARKUP}{ENTER}"));
    browser.wait_until("document.activeElement.matches('#field-dev[aria-invalid]')");
    assert_eq!(
        browser.errors().as_array().unwrap().len(),
        1,
        "the status 400"
    );
    browser.fill("#field-dev", &format!("faster{ENTER}"));
    browser.wait_until("document.activeElement.matches('#review *')");
    assert_eq!(browser.eval("document.documentElement.scrollWidth"), 390);
    browser.press(&format!("{TAB}{ENTER}"));
    browser.wait_until("location.pathname === '/tests/1' && $('h1')");
    assert_eq!(browser.eval("$('h1').innerText"), MARKUP);

    let _worker = team.worker("rack");
    browser.wait_until("document.title.startsWith('Finished') && $('[formaction$=stop]').hidden");
    browser.answer("[formaction$=exclude]", false);
    assert_eq!(browser.eval("$('[formaction$=restore]')"), json!(null));
    browser.answer("[formaction$=exclude]", true);
    browser.wait_until("$('[formaction$=restore]')");

    let own = [
        "/account",
        "/tokens",
        "/engines",
        "/books",
        "/networks",
        "/tests/1",
        "/tests/1/clone",
        "/tests/1/edit",
        "/engines/Toy",
        "/workers/1",
        "/approvals",
    ];
    let admins =
        ["accounts", "invitations", "webhooks", "audit-log"].map(|it| format!("/admin/{it}"));
    for path in own.into_iter().chain(admins.iter().map(String::as_str)) {
        browser.assert_fits(&team, path);
    }
    assert_eq!(browser.errors(), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_buttons_of_a_test_follow_the_viewer_and_the_state() {
    let (mut team, browser) = (Team::start(""), Browser::start());
    let admin = User::admin(&team);
    admin.invite(&team, "newcomer", "developer", false);
    team.developer_token = team.token("--role developer --owner newcomer");
    submit(&team, "");
    let shows = |wanted: &str| {
        browser.wait_until(&format!(
            "String([...document.querySelectorAll('.actions :is(button, a)')]\
             .filter((it) => it.checkVisibility()).map((it) => it.innerText)) === '{wanted}'"
        ));
    };

    browser.open(&team, "/tests/1");
    shows("");
    browser.fill(".viewer-links a", ENTER);
    browser.fill("#field-name", &format!("newcomer{TAB}{PASSWORD}{ENTER}"));
    shows("Stop,Set priority,Clone,Edit,Delete");
    browser.fill("[name=priority]", &format!("-2{ENTER}"));
    browser.wait_until("$('#log')?.innerText.includes('from 0 to -2')");
    admin.call("POST /tests/1/stop", &json!({}));
    shows("Resume,Clone,Rerun,Edit,Delete");
    browser.fill("[formaction$=resume]", ENTER);
    shows("Stop,Set priority,Clone,Edit,Delete");

    let link = team.workspace.run("login").with_code(0).stdout;
    browser.open(&team, &format!("{}?next=/tests/1", path_of(&link)));
    browser.fill("#form button", ENTER);
    shows("Approve,Stop,Set priority,Clone,Edit,Delete");
    browser.fill("[formaction$=approve]", ENTER);
    shows("Stop,Set priority,Clone,Edit,Delete");
    browser.fill(".actions a", ENTER);
    browser.fill("#field-preset", &format!("ltc{ENTER}"));
    browser.fill("[value=submit]", ENTER);
    browser.wait_until(
        "location.pathname === '/tests/2' && $('.heading')?.innerText.includes('40.0+0.4s')",
    );

    browser.open(&team, "/account");
    browser.fill("[formaction$=logout]", ENTER);
    browser.wait_until("$('.viewer-links')?.innerText === 'Log in'");
    assert_eq!(browser.errors(), json!([]));
}
